// Every setting, in every placement, against the double-precision reference.

#include <fmt/ranges.h>

#include <hwy/targets.h>

#include <numbers>

#include "asterism/sart.hpp"
#include "base/scoped_variables.hpp"
#include "runtime/machine/environment.hpp"
#include "support/call.hpp"
#include "support/jobs/sart_problem.hpp"

namespace {

using reference::Circle;
using reference::Sart;
using support::random_stack;
using support::read_tiff;
using support::relative_error;
using support::Stack;

using support::sart_tolerance;

struct Case {
  std::string name;
  std::string flags;
  Sart method;
  int slices;
  int iterations;
};

std::ostream& operator<<(std::ostream& out, const Case& c) { return out << c.flags; }

std::vector<double> uneven_angles(int views, double range) {
  std::vector<double> angles = support::even_angles(views, range);
  for (double& angle : angles) angle += 0.2 * range / views * std::sin(angle * angle);
  return angles;
}

// The detector wobbles, turns and stretches, and in every other view it is mirrored.
Sart wobbling(Sart method) {
  for (int view = 0; auto& [sx, sy, dx, dy, ex, ey] : method.views) {
    const double sign = ++view % 2 == 0 ? 1 : -1;
    sx *= 1 + 0.1 * std::sin(view);
    dx += std::cos(3 * view);
    dy += std::sin(5 * view);
    ex = sign * (ex + 0.1 * std::sin(7 * view));
    ey = sign * (ey + 0.1 * std::cos(2 * view));
  }
  return method;
}

Stack ring_with_holes(int columns, int rows) {
  Stack mask = random_stack(columns, rows, 1, 0, 9);
  for (int row = 0; row < rows; ++row) {
    for (int column = 0; column < columns; ++column) {
      if (std::hypot(column - 0.6 * columns, row - 0.6 * rows) > 0.4 * rows)
        mask(0, row, column) = 0;
    }
  }
  return mask;
}

constexpr const char* prior_flags =
    "--mask mask.tif --sinogram-mask rays.tif --start start.tif --order order.txt --relaxation "
    "0.75 --min 0.125 --max 0.625";

Sart with_priors(Sart method, int pages) {
  method.mask = ring_with_holes(method.columns, method.rows);
  method.ray_mask = random_stack(method.rays, static_cast<int>(method.views.size()), pages, 0, 7);
  method.start = random_stack(method.columns, method.rows, pages, -20, 60, 1.0 / 64);
  method.order = {3, 17, 3, 0, 22, 9, 11};
  method.relaxation = 0.75;
  method.lower = 0.125;
  method.upper = 0.625;
  return method;
}

Sart half_acquired() {
  Sart method{100, 100,   60,
              1,   false, reference::vectors_of(uneven_angles(23, 360), {.shift = 30 - 9.9})};
  for (int ray = 0; ray < method.rays; ++ray) {
    const double across = std::clamp((ray + 0.5 - 9.9) / 9.4, -1.0, 1.0);
    method.fades.push_back((1 + std::sin(across * std::numbers::pi / 2)) / 2);
  }
  return method;
}

std::vector<Case> cases() {
  const auto circular = [](int columns, int rows, int rays, double voxel, const Circle& circle) {
    const bool is_fan = circle.source_origin > 0;
    return Sart{columns, rows,   rays,
                voxel,   is_fan, reference::vectors_of(uneven_angles(23, 360), circle)};
  };
  const Sart parallel = circular(70, 70, 70, 1, {.shift = 1.7});
  const Sart oblong = circular(75, 98, 131, 0.5, {.detector_width = 0.4, .shift = -4.5});
  const Sart fan = circular(90, 67, 150, 0.3, {0.45, 40, 25, 0});
  const std::string as_oblong = "--size 75,98 --voxel-size 0.5 ";
  const std::string as_fan = "--size 90,67 --voxel-size 0.3 ";
  const std::string round = "--angles angles.txt ";
  const std::string oblong_flags = round + as_oblong + "--detector-width 0.4 --center 70 ";
  const std::string fan_flags =
      round + as_fan +
      "--geometry fanflat --detector-width 0.45 --source-origin 40 --origin-detector 25 ";
  return {
      {"OneSlice", round + "--center 33.3", parallel, 1, 46},
      {"TwoGroups", round + "--center 33.3", parallel, 18, 30},
      {"OneView", oblong_flags, oblong, 18, 1},
      {"Fan", fan_flags, fan, 5, 46},
      {"PriorsOfEachSlice", oblong_flags + prior_flags, with_priors(oblong, 19), 19, 30},
      {"SharedPriors", fan_flags + prior_flags, with_priors(fan, 1), 2, 30},
      {"ParallelVectors", as_oblong + "--geometry parallel_vec --vectors vectors.txt",
       wobbling(oblong), 6, 23},
      {"FanVectors", as_fan + "--geometry fanflat_vec --vectors vectors.txt", wobbling(fan), 1, 23},
      {"LargeVoxels", round + "--center 150 --size 33 --voxel-size 7.3",
       circular(33, 33, 300, 7.3, {}), 17, 23},
      {"SmallVoxels", round + "--center 10 --size 130,40 --voxel-size 0.13",
       circular(130, 40, 20, 0.13, {}), 17, 23},
      {"HalfAcquisition", round + "--center 9.9 --half-acquisition", half_acquired(), 1, 46}};
}

class Iterations : public testing::Test {
 protected:
  void prepare(const Case& c) {
    const Sart& method = c.method;
    const Stack sinograms = support::noisy_sinograms(method, c.slices);
    support::write_tiff("sino.tif", sinograms);
    support::write_file("angles.txt", fmt::format("{}", fmt::join(uneven_angles(23, 360), "\n")));
    support::write_vectors("vectors.txt", method.views);
    if (!method.order.empty()) {
      support::write_file("order.txt", fmt::format("{}", fmt::join(method.order, "\n")));
      support::write_tiff("mask.tif", method.mask, {.bits = 8});
      support::write_tiff("rays.tif", method.ray_mask, {.bits = 8});
      support::write_tiff("start.tif", method.start);
    }
    expected_ = method.iterate(sinograms, c.iterations);
    residual_ = method.residual(sinograms, expected_);
    flags_ = fmt::format("{} --iterations {}", c.flags, c.iterations);
  }

  /// Returns the slices' values.
  std::vector<double> expect_agreement(const std::string& variables) {
    const std::string out = support::call_ok(
        variables + " asterism sart -i sino.tif --sinogram -o out.tif --report report.json " +
        flags_);
    const Stack slices = read_tiff("out.tif");
    EXPECT_LT(relative_error(slices, expected_), sart_tolerance) << variables;
    EXPECT_NEAR(support::residuals_in(out).back(), residual_, sart_tolerance * residual_)
        << variables;
    return slices.values;
  }

  std::vector<double> expect_agreement_on_the_gpu(const Case& c) {
    prepare(c);
    std::vector<double> values = expect_agreement("ASTERISM_DEVICE=cuda");
    EXPECT_THAT(placements(), testing::ElementsAre(testing::StartsWith("cuda")));
    return values;
  }

  static std::set<std::string> placements() {
    return support::placements("report.json", "sart_update");
  }

 private:
  support::Scratch scratch_;
  Stack expected_;
  double residual_ = 0;
  std::string flags_;
};

class SartSettings : public Iterations, public testing::WithParamInterface<Case> {};

TEST_P(SartSettings, OnTheCpu) {
  prepare(GetParam());
  const std::vector<double> first = expect_agreement("STARPU_NCUDA=0");
  for (const int team : {1, 3}) {
    for (const char* variant : {"dynamic", "lookup"}) {
      const std::string variables = fmt::format(
          "STARPU_NCUDA=0 STARPU_NCPU={0} ASTERISM_TEAM_SIZE={0} ASTERISM_CPU_VARIANT={1}", team,
          variant);
      EXPECT_TRUE(expect_agreement(variables) == first) << variables;
      EXPECT_THAT(placements(), testing::ElementsAre(fmt::format("cpu {} {}", team, variant)));
    }
  }
  // This leaves a megabyte or two beside the program itself.
  expect_agreement("STARPU_NCUDA=0 STARPU_LIMIT_CPU_MEM=73");
}

TEST_P(SartSettings, OnTheGpu) {
  REQUIRE_GPU();
  const std::vector<double> first = expect_agreement_on_the_gpu(GetParam());
  EXPECT_TRUE(expect_agreement("ASTERISM_DEVICE=cuda") == first);
}

INSTANTIATE_TEST_SUITE_P(Settings, SartSettings, testing::ValuesIn(cases()),
                         [](const auto& each) { return each.param.name; });

// These have large tiles, several launches for a group, and more tiles than a GPU has blocks.
class LargeSlices : public Iterations, public testing::WithParamInterface<std::string> {
 protected:
  static Case sized(int side, int slices, int views) {
    const bool is_fan = GetParam() == "fanflat_vec";
    const double voxel = 256.0 / side;
    const Circle circle = is_fan ? Circle{0.75, 500, 300, 0} : Circle{0.47, 0, 0, 1.7};
    return {"",
            fmt::format("--geometry {} --vectors vectors.txt --size {},{} --voxel-size {}",
                        GetParam(), side, side - 70, voxel),
            {side, side - 70, 700, voxel, is_fan,
             reference::vectors_of(uneven_angles(views, 360), circle)},
            slices,
            3};
  }
};

TEST_P(LargeSlices, OnTheGpu) {
  REQUIRE_GPU();
  for (Case c : {sized(900, 7, 23), sized(2900, 1, 23)}) {
    expect_agreement_on_the_gpu(c);
    c.flags += fmt::format(" {}", prior_flags);
    c.method = with_priors(c.method, 1);
    expect_agreement_on_the_gpu(c);
  }
}

// Short enough for racecheck. On an H100 the first keeps its tiles, and the second reloads them.
TEST_P(LargeSlices, FromFewViewsOnTheGpu) {
  REQUIRE_GPU();
  for (const int side : {1100, 2150}) expect_agreement_on_the_gpu(sized(side, 1, 3));
}

INSTANTIATE_TEST_SUITE_P(Geometry, LargeSlices, testing::Values("fanflat_vec", "parallel_vec"),
                         [](const auto& each) { return each.param; });

TEST(SimdTargets, AllGiveTheReferenceIterations) {
  const support::Scratch scratch;
  asterism::ScopedVariables variables;
  variables.set("ASTERISM_DEVICE", "cpu");
  asterism::Runtime runtime;
  const Sart method{.columns = 50,
                    .rows = 37,
                    .rays = 80,
                    .is_fan = true,
                    .views = reference::vectors_of(uneven_angles(11, 360), {1.2, 90, 30, 2}),
                    .mask = ring_with_holes(50, 37)};
  support::write_vectors("vectors.txt", method.views);
  support::write_tiff("mask.tif", method.mask);
  // A group of 16, and a slice on its own.
  const Stack sinograms = support::noisy_sinograms(method, 17);
  support::write_tiff("sino.tif", sinograms);
  const Stack expected = method.iterate(sinograms, 11);
  const double residual = method.residual(sinograms, expected);
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    const asterism::SartResult result =
        asterism::reconstruct_sart(runtime, {.scan = {.input = "sino.tif", .sinograms = true},
                                             .output = "out.tif",
                                             .geometry = asterism::SartGeometry::fanflat_vec,
                                             .vectors = "vectors.txt",
                                             .size = std::array{50, 37},
                                             .mask = "mask.tif"});
    EXPECT_LT(relative_error(read_tiff("out.tif"), expected), sart_tolerance)
        << hwy::TargetName(target);
    EXPECT_NEAR(result.residuals.at(0), residual, sart_tolerance * residual)
        << hwy::TargetName(target);
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace
