// Every setting, in every placement, against the double-precision reference.

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <hwy/targets.h>

#include "asterism/fourier.hpp"
#include "base/scoped_variables.hpp"
#include "reference/cryo/reconstruction.hpp"
#include "runtime/machine/environment.hpp"
#include "support/call.hpp"
#include "support/measures.hpp"
#include "support/process.hpp"

namespace {

using reference::Group;
using reference::Method;
using testing::ElementsAre;
using Ctf = Method::Ctf;
using Kernel = Method::Kernel;

constexpr double tolerance = 1e-4;

struct Case {
  std::string name;
  std::string flags;
  Method method;
  std::vector<Group> groups = {Group()};
};

std::ostream& operator<<(std::ostream& out, const Case& c) { return out << c.flags; }

std::vector<Case> cases() {
  const double golden = std::numbers::phi;
  const std::vector<Group> aberrated = {{.pixel = 1,
                                         .tilt = {1.5, -1},
                                         .odd = {0.5, -0.7, 4, 0, 0, -6},
                                         .even = {2.1, 1, 3, -2, 5, -0.3, 2, 1, -4},
                                         .magnification = {1.03, 0.03, -0.01, 0.98}},
                                        {.box = 24,
                                         .pixel = 1.1,
                                         .kilovolts = 200,
                                         .premultiplied = true,
                                         .odd = {0, 0.3, -3, 0, 0, 2}},
                                        {.box = 17, .pixel = 0.9}};
  const std::vector<Group> curved = {
      {.pixel = 0.3, .kilovolts = 100, .cs = 0.001, .magnification = {1.02, 0, 0.01, 0.99}}};
  return {{"Default", "", {}},
          {"ManyBricks", "--ctf --batchSize 7", {}, {{.box = 36}}},
          {"NoCtf", "--no-ctf", {.ctf = Ctf::off}},
          {"BackgroundKept", "--keep-background", {.keeps_background = true}},
          {"OddBox", "--ctf --weight", {.weights = true}, {{.box = 21}}},
          {"TinyBox", "--ctf", {}, {{.box = 5, .pixel = 8}}},
          {"OddPaddedBox",
           "--ctf --pad 1.5",
           {.image_padding = 1.5, .volume_padding = 1.5},
           {{.box = 22}}},
          {"NoPadding", "--ctf --padding 1 1", {.image_padding = 1, .volume_padding = 1}},
          {"CoarseImages", "--ctf --padding 1 2", {.image_padding = 1}},
          {"FineImages", "--ctf --padding 3 2", {.image_padding = 3}, {{.box = 14}}},
          {"LowResolution", "--ctf --max_resolution 0.31", {.max_frequency = 0.31}},
          {"LowResolutionInAngstrom", "--ctf --maxres 9", {.max_frequency = 0.35}},
          {"Order1", "--ctf --blob 1.9 1 12", {.blob = {1.9, 1, 12}}},
          {"Order2", "--ctf --blob 2 2 3.6", {.blob = {2, 2, 3.6}}},
          {"Order3", "--ctf --blob 2.6 3 10", {.blob = {2.6, 3, 10}}, {{.box = 14}}},
          {"Order4", "--ctf --blob 1.3 4 6", {.blob = {1.3, 4, 6}}},
          {"WideSteepBlob", "--ctf --blob 4.2 0 60", {.blob = {4.2, 0, 60}}, {{.box = 10}}},
          {"Fast", "--ctf --fast", {.kernel = Kernel::nearest}},
          {"Division", "--ctf --minCTF 0.2", {.ctf = Ctf::divide, .min_ctf = 0.2}},
          {"PhaseFlipped", "--ctf --phaseFlipped", {.phase_flipped = true}},
          {"SignsOnly", "--ctf --only_flip_phases", {.signs_only = true}},
          {"IntactFirstPeak", "--ctf --ctf_intact_first_peak", {.intact_first_peak = true}},
          {"Xmipp",
           "--useCTF --minCTF 0.1 --weight --xmipp-compatible",
           {.ctf = Ctf::divide, .weights = true, .xmipp = true, .min_ctf = 0.1}},
          {"XmippFast",
           "--fast --xmipp-compatible",
           {.kernel = Kernel::nearest, .ctf = Ctf::off, .xmipp = true},
           {{.box = 19}}},
          {"NotDivided", "--iter 0 --no-ctf", {.ctf = Ctf::off, .divides = false}},
          {"C5", "--ctf --sym C5", {.symmetry = {{{0, 0, 1}, 5}}}},
          {"D6", "--ctf --sym d6", {.symmetry = {{{0, 0, 1}, 6}, {{1, 0, 0}, 2}}}},
          {"D3OnY", "--sym D3y", {.symmetry = {{{0, 0, 1}, 3}, {{0, 1, 0}, 2}}}, {{.box = 14}}},
          {"I2",
           "--ctf --sym i",
           {.symmetry = {{{0, 0, 1}, 2}, {{1, 0, golden}, 5}, {{1, 1, 1}, 3}}},
           {{.box = 14}}},
          {"Helix",
           "--ctf --nr_helical_asu 4 --helical_rise 5 --helical_twist -33",
           {.helical_units = 4, .rise = 5, .twist = -33}},
          {"Optics", "--ctf", {}, aberrated},
          {"Ewald", "--ewald --mask_diameter 10 --skip_mask", {.ewald_diameter = 10}, curved},
          {"Trilinear",
           "--ctf --skip_gridding --fom_weighting",
           {.kernel = Kernel::trilinear, .weights = true},
           {{.box = 36}}},
          {"TrilinearOddBox",
           "--interpolation trilinear --pad 1 --no-ctf",
           {.kernel = Kernel::trilinear, .ctf = Ctf::off, .volume_padding = 1},
           {{.box = 21}}},
          {"TrilinearT",
           "--ctf --skip_gridding --sym t",
           {.kernel = Kernel::trilinear, .symmetry = {{{0, 0, 1}, 3}, {{0, std::sqrt(2), 1}, 2}}}},
          {"TrilinearOptics", "--ctf --skip_gridding", {.kernel = Kernel::trilinear}, aberrated},
          {"TrilinearEwald",
           "--ewald --mask_diameter 10 --skip_mask --skip_gridding",
           {.kernel = Kernel::trilinear, .ewald_diameter = 10},
           curved}};
}

class Accuracy : public testing::TestWithParam<Case> {
 protected:
  void prepare() {
    const std::vector<Group>& groups = GetParam().groups;
    reference::Scene scene =
        reference::random_scene(groups, 30, 900 * std::pow(groups.front().pixel, 2));
    // Views along an axis or a diagonal put voxels exactly on the borders of cells and stencils.
    if (GetParam().method.kernel != Kernel::nearest) {
      scene.shots[0].angles = {0, 0, 0};
      scene.shots[1].angles = {0, 90, 90};
      scene.shots[2].angles = {45, 90, 0};
    }
    for (std::size_t i = 0; i < scene.shots.size(); i += 4) scene.shots[i].flip = true;
    reference::write_scene(scene);
    expected_ = reference::reconstruct(scene, GetParam().method);
  }

  [[nodiscard]] double error_with(const std::string& variables) const {
    support::call_ok(variables +
                     " reconstruct_fourier -i particles.star -o map.mrc --report report.json " +
                     GetParam().flags);
    const double error = support::relative_error(support::read_cube("map.mrc"), expected_);
    RecordProperty(variables, fmt::format("{:.1e}", error));
    return error;
  }

 private:
  support::Scratch scratch_;
  support::Cube expected_;
};

TEST_P(Accuracy, OnTheCpu) {
  prepare();
  const bool has_variants = GetParam().method.kernel == Kernel::blob;
  for (const int team : {1, 3}) {
    for (const std::string variant : {"dynamic", "lookup"}) {
      if (!has_variants && variant == "lookup") continue;
      const std::string variables = fmt::format(
          "ASTERISM_DEVICE=cpu STARPU_NCPU={0} ASTERISM_TEAM_SIZE={0} ASTERISM_CPU_VARIANT={1}",
          team, variant);
      EXPECT_LT(error_with(variables), tolerance) << variables;
      // The team size in the report is the number of workers that entered the kernel.
      EXPECT_THAT(support::placements("report.json", "fourier_insert"),
                  ElementsAre(fmt::format("cpu {} {}", team, has_variants ? variant : "none")));
    }
  }
}

TEST_P(Accuracy, OnTheGpu) {
  REQUIRE_GPU();
  prepare();
  EXPECT_LT(error_with("ASTERISM_DEVICE=cuda"), tolerance);
  for (const support::TaskRow& row : support::read_tasks("report.json")) {
    EXPECT_EQ(row.device,
              row.codelet == "fourier_read" || row.codelet == "memory_pin" ? "cpu" : "cuda")
        << row.codelet;
  }
}

INSTANTIATE_TEST_SUITE_P(Settings, Accuracy, testing::ValuesIn(cases()),
                         [](const auto& each) { return each.param.name; });

// The GPU's FFT has a pass for each factor, and keeps the longest lines outside shared memory.
TEST(ImageSizes, GiveTheSameMapOnTheGpu) {
  REQUIRE_GPU();
  const support::Scratch scratch;
  for (const auto& [box, flags] :
       std::vector<std::pair<int, std::string>>{{37, ""},
                                                {45, "--padding 1 2"},
                                                {66, ""},
                                                {70, ""},
                                                {128, "--bin 2"},
                                                {256, "--bin 4"},
                                                {440, "--bin 8"},
                                                {384, "--bin 8 --padding 8 2"}}) {
    support::run_ok(
        fmt::format("asterism simulate particles -n 9 --box {} -o in.star --overwrite", box));
    const auto map_on = [line = " reconstruct_fourier -i in.star -o map.mrc " +
                                flags](const std::string& device) {
      support::call_ok("ASTERISM_DEVICE=" + device + line);
      return support::read_cube("map.mrc");
    };
    EXPECT_LT(support::relative_error(map_on("cuda"), map_on("cpu")), tolerance) << box;
  }
}

// Timings decide between the variants, and with few images a voxel may have only the blob's tail.
TEST(BlobVariants, GiveOneMapFromFewImages) {
  const support::Scratch scratch;
  const auto map_by = [](const std::string& variant, const std::string& blob) {
    support::run_ok(fmt::format(
        "ASTERISM_DEVICE=cpu ASTERISM_CPU_VARIANT={} reconstruct_fourier -i in.star --useCTF "
        "--blob {} -o map.mrc",
        variant, blob));
    return support::read_cube("map.mrc");
  };
  for (const int count : {1, 20}) {
    support::run_ok(fmt::format("asterism simulate particles -n {} --box 32 -o in.star", count));
    // The last ends as t^2, which the table's straight steps miss by more than rounding.
    for (const auto& [blob, limit] :
         {std::pair("1.9 0 15", 1e-6), {"1.9 0 10", 1e-6}, {"2 2 3.6", 3e-6}}) {
      EXPECT_LT(support::relative_error(map_by("lookup", blob), map_by("dynamic", blob)), limit)
          << count << " images, blob " << blob;
    }
  }
}

TEST(SimdTargets, AllGiveTheReferenceMap) {
  const support::Scratch scratch;
  const reference::Scene scene =
      reference::random_scene({Group(), {.magnification = {1.02, 0.02, 0, 0.9}}}, 20);
  reference::write_scene(scene);
  using asterism::Interpolation;
  const std::vector<std::pair<Interpolation, support::Cube>> expected = {
      {Interpolation::blob, reference::reconstruct(scene, {})},
      {Interpolation::trilinear, reference::reconstruct(scene, {.kernel = Kernel::trilinear})}};

  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    for (const std::string variant : {"dynamic", "lookup"}) {
      asterism::ScopedVariables variables;
      variables.set("ASTERISM_DEVICE", "cpu");
      variables.set("ASTERISM_CPU_VARIANT", variant);
      asterism::Runtime runtime;
      for (const auto& [interpolation, map] : expected) {
        asterism::reconstruct_fourier(runtime, {.input = "particles.star",
                                                .output = "map.mrc",
                                                .interpolation = interpolation,
                                                .ctf = asterism::CtfMode::least_squares});
        EXPECT_LT(support::relative_error(support::read_cube("map.mrc"), map), tolerance)
            << hwy::TargetName(target) << ' ' << variant;
      }
    }
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace
