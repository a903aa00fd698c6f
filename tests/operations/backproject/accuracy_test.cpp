// Every setting, in every placement and cut up in several ways, against the double-precision
// reference.

#include <hwy/targets.h>

#include <numbers>

#include "asterism/backproject.hpp"
#include "base/scoped_variables.hpp"
#include "runtime/machine/environment.hpp"
#include "support/call.hpp"
#include "support/jobs/small_scan.hpp"

namespace {

using reference::Backprojection;
using reference::Places;
using reference::Slice;
using std::numbers::pi;
using support::Stack;

constexpr int width = 70;
constexpr int height = 38;
constexpr double tolerance = 1e-5;
// The phase filter's kernel is cut off at its margin.
constexpr double phase_tolerance = 1e-4;
// That of the window with which the Fourier method spreads its terms.
constexpr double gridding_tolerance = 1e-4;
constexpr double phase_strength = pi * 1.23984198e-9 / 20 * 0.01 * 30 / 1e-12;

struct Case {
  std::string name;
  std::string kernel;
  std::string flags;
  Backprojection method;
  double range = 180;
  int views = 23;
};

std::ostream& operator<<(std::ostream& out, const Case& c) { return out << c.flags; }

std::vector<Slice> varied(Slice slice, double Slice::*parameter, const Places& values) {
  std::vector<Slice> slices;
  for (int i = 0; i < values.count; ++i) {
    slice.*parameter = values.from + i * values.step;
    slices.push_back(slice);
  }
  return slices;
}

std::vector<Case> cases() {
  const Places all{-34.5, 1, width};
  const Places few{-9, 1, 18};
  const Slice level{0, 33.3, 19};
  const auto rows = [](const Slice& slice, const Places& z = {-18.5, 1, height}) {
    return varied(slice, &Slice::z, z);
  };
  const std::string small = " --x-region -9,9 --y-region -9,9 ";
  const std::string centred = "--center 33.3" + small;
  const std::string phase = " --delta-beta 30 --energy 20 --distance 0.01 --pixel-size 1e-6";
  std::vector<Case> list = {
      {"Tomography", "tomography", "--center 33.3", {all, all, rows(level)}},
      {"ManyViews",
       "tomography",
       centred + "--z 2.25",
       {few, few, rows(level, {2.25, 1, 1})},
       180,
       531},
      {"WholeTurnBackwards", "tomography", centred, {few, few, rows(level)}, -360},
      {"Steps",
       "tomography",
       "--center 40,10.2 --x-region -50,41,3 --y-region 20,-20,-1.5 --region -12,30,1.7",
       {{-50, 3, 31}, {20, -1.5, 27}, rows({0, 40, 10.2}, {-12, 1.7, 25})}},
      {"FineAndReversed",
       "tomography",
       "--center 33.3 --x-region 20,0,-0.5 --y-region 19,-21,-1 --region 3,-3,-0.25",
       {{20, -0.5, 40}, {19, -1, 40}, rows(level, {3, -0.25, 24})}},
      {"DistantSlices",
       "tomography",
       centred + "--region -18,19,9",
       {few, few, rows(level, {-18, 9, 5})}},
      {"FarBeyondTheDetector",
       "laminography",
       "--center 33.3 --x-region -300,300,2 --y-region -4,4 --region 0,2",
       {{-300, 2, 300}, {-4, 1, 8}, rows(level, {0, 1, 2})}},
      {"Offset",
       "tomography",
       "--center 133.3,59 --projection-offset 100,40" + small,
       {few, few, rows(level)}},
      {"ZeroPadding",
       "tomography",
       centred + "--padding zero",
       {.x = few, .y = few, .slices = rows(level), .zero_padding = true}},
      {"HalfOnTheLeft",
       "tomography",
       "--center 9.2 --half-acquisition --z 0.5",
       {.x = {-60.5, 1, 122},
        .y = {-60.5, 1, 122},
        .slices = {{0.5, 9.2, 19}},
        .half_acquisition = true},
       360},
      {"HalfSweepOnTheRight",
       "general",
       "--half-acquisition --parameter x-center --region 58,61" + small,
       {.x = few,
        .y = few,
        .slices = varied(level, &Slice::centre_x, {58, 1, 3}),
        .half_acquisition = true},
       360},
      {"Laminography",
       "laminography",
       "--center 33.3 --lamino-angle 60",
       {all, all, rows({0, 33.3, 19, 60})},
       360},
      {"ManyTiltedViews",
       "laminography",
       centred + "--lamino-angle 125 --region -3,4",
       {few, few, rows({0, 33.3, 19, 125}, {-3, 1, 7})},
       360,
       531},
      {"NearlyLevel",
       "laminography",
       centred + "--lamino-angle 89.999 --region -30,30",
       {few, few, rows({0, 33.3, 19, 89.999}, {-30, 1, 60})},
       360},
      {"SlightRoll",
       "laminography",
       "--center 33.3 --lamino-angle 70 --roll-angle 3.9",
       {all, all, rows({0, 33.3, 19, 70, 3.9})},
       360},
      {"UnfilteredRoll",
       "laminography",
       "--center 33.3 --lamino-angle 70 --roll-angle 3.9 --filter none",
       {all, all, rows({0, 33.3, 19, 70, 3.9}), {}},
       360},
      {"StrongUnfilteredRoll",
       "general",
       centred + "--lamino-angle 50 --roll-angle -40 --filter none",
       {few, few, rows({0, 33.3, 19, 50, -40}), {}},
       360},
      {"RolledTomography",
       "tomography",
       "--center 33.3 --roll-angle -2",
       {all, all, rows({0, 33.3, 19, 90, -2})}},
      {"RolledPhase",
       "tomography",
       centred + "--roll-angle 7" + phase,
       {few, few, rows({0, 33.3, 19, 90, 7})}},
      {"StrongRoll",
       "laminography",
       "--center 33.3 --lamino-angle 50 --roll-angle -40",
       {all, all, rows({0, 33.3, 19, 50, -40})},
       360},
      {"TiltedSteps",
       "general",
       "--center 33.3 --lamino-angle 45 --x-region -60,60,4 --y-region 9,-9,-2 --region 20,-20,-3",
       {{-60, 4, 30}, {9, -2, 9}, rows({0, 33.3, 19, 45}, {20, -3, 14})},
       360},
      {"CentreSweep",
       "general",
       "--parameter x-center --region 30,33,0.5 --z 1.2" + small,
       {few, few, varied({1.2, 0, 19}, &Slice::centre_x, {30, 0.5, 6})}},
      {"TiltSweep",
       "general",
       centred + "--parameter lamino-angle --region 70,101,10 --z -3",
       {few, few, varied({-3, 33.3, 19}, &Slice::tilt, {70, 10, 4})},
       360},
      {"RollSweep",
       "general",
       centred + "--parameter roll-angle --region -2,3,2 --lamino-angle 65",
       {few, few, varied({0, 33.3, 19, 65}, &Slice::roll, {-2, 2, 3})},
       360},
      {"Rings",
       "tomography",
       centred + "--line-integrals --remove-rings 21",
       {few, few, rows(level)},
       180,
       150},
      {"TiltedRings",
       "laminography",
       centred + "--line-integrals --remove-rings 9 --lamino-angle 60",
       {few, few, rows({0, 33.3, 19, 60})},
       360,
       150},
      {"Phase", "tomography", centred + phase, {few, few, rows(level)}},
      {"PhaseOfOneSlice",
       "general",
       centred + "--lamino-angle 88 --z -17" + phase,
       {few, few, {{-17, 33.3, 19, 88}}},
       360}};
  const std::map<std::string, std::function<double(double)>> windows = {
      {"none", {}},
      {"shepp-logan", [](double f) { return f > 0 ? std::sin(pi * f) / (pi * f) : 1; }},
      {"cosine", [](double f) { return std::cos(pi * f); }},
      {"hamming", [](double f) { return 0.54 + 0.46 * std::cos(2 * pi * f); }},
      {"hann", [](double f) { return std::pow(std::cos(pi * f), 2); }},
      {"parzen",
       [](double f) {
         return f > 0.25 ? 2 * std::pow(1 - 2 * f, 3)
                         : 1 - 6 * std::pow(2 * f, 2) + 6 * std::pow(2 * f, 3);
       }},
      {"butterworth", [](double f) { return 1 / (1 + std::pow(4 * f, 8)); }}};
  for (const auto& [name, window] : windows) {
    list.push_back({"Filter_" + name.substr(0, name.find('-')),
                    "tomography",
                    centred + "--z 0.5 --filter " + name,
                    {few, few, {{0.5, 33.3, 19}}, window}});
  }
  return list;
}

// The cases of tomography that the Fourier method takes. Each period follows from the manual's
// rule.
std::vector<Case> fourier_cases() {
  const std::map<std::string, int> periods = {
      {"Tomography", 128},     {"ManyViews", 96},      {"WholeTurnBackwards", 96},
      {"FineAndReversed", 96}, {"DistantSlices", 96},  {"Offset", 96},
      {"ZeroPadding", 96},     {"HalfOnTheLeft", 192}, {"RolledTomography", 128},
      {"RolledPhase", 96},     {"Rings", 96},          {"Filter_none", 96},
      {"Filter_hann", 96}};
  std::vector<Case> list = cases();
  std::erase_if(list, [&](const Case& c) { return !periods.contains(c.name); });
  for (Case& c : list) c.method.period = periods.at(c.name);
  list.push_back(
      {"OddAndAside",
       "",
       "--center 33.3 --x-region 10,41 --y-region -30,-29 --z 0.5",
       {.x = {10, 1, 31}, .y = {-30, 1, 1}, .slices = {{0.5, 33.3, 19}}, .period = 128}});
  // The grid is least larger than the slice here.
  list.push_back(
      {"TightGrid",
       "",
       "--center 33.3 --x-region -32,32 --y-region -32,32 --z 0.5",
       {.x = {-32, 1, 64}, .y = {-32, 1, 64}, .slices = {{0.5, 33.3, 19}}, .period = 128}});
  for (Case& c : list) {
    c.kernel = "fourier";
    c.flags += " --method fourier";
  }
  return list;
}

class Slices : public testing::TestWithParam<Case> {
 protected:
  void prepare() {
    const Case& c = GetParam();
    std::vector<double> angles = support::even_angles(c.views, c.range);
    for (double& angle : angles) angle += 0.2 * c.range / c.views * std::sin(angle * angle);
    support::RawScan scan(width, height, angles);
    Stack lines = scan.transmissions();
    if (has("--delta-beta")) lines = reference::retrieve_phase(lines, phase_strength);
    lines = support::minus_log(lines);
    // Exact values, many of them equal, so that the sort has one right answer.
    if (has("--remove-rings")) lines = reference::remove_rings(scan.views, has("rings 9") ? 9 : 21);
    scan.write_dxchange("scan.h5");
    expected_ = reference::backproject(lines, angles, c.method);
    for (double& value : expected_.values) value *= has("--pixel-size") ? 1e6 : 1;
  }

  void expect_agreement(const std::string& variables) const {
    support::call_ok(variables +
                     " asterism backproject -i scan.h5 -o out.tif --report report.json " +
                     GetParam().flags);
    EXPECT_LT(support::relative_error(support::read_tiff("out.tif"), expected_),
              has("--method fourier") ? gridding_tolerance
              : has("--delta-beta")   ? phase_tolerance
                                      : tolerance)
        << variables;
  }

  static std::set<std::string> placements() {
    return support::placements("report.json", "backproject_" + GetParam().kernel);
  }

 private:
  static bool has(const std::string& flag) {
    return GetParam().flags.find(flag) != std::string::npos;
  }

  support::Scratch scratch_;
  Stack expected_;
};

TEST_P(Slices, OnTheCpu) {
  prepare();
  for (const int team : {1, 3}) {
    for (const char* variant : {"dynamic", "lookup"}) {
      expect_agreement(fmt::format(
          "STARPU_NCUDA=0 STARPU_NCPU={0} ASTERISM_TEAM_SIZE={0} ASTERISM_CPU_VARIANT={1}", team,
          variant));
      EXPECT_THAT(placements(),
                  testing::ElementsAre(fmt::format(
                      "cpu {} {}", team, GetParam().kernel == "fourier" ? "none" : variant)));
    }
  }
  // This leaves a megabyte or two beside the program itself.
  expect_agreement("STARPU_NCUDA=0 STARPU_LIMIT_CPU_MEM=73");
}

TEST_P(Slices, OnTheGpu) {
  REQUIRE_GPU();
  prepare();
  expect_agreement("ASTERISM_DEVICE=cuda");
  for (const support::TaskRow& row : support::read_tasks("report.json")) {
    EXPECT_EQ(row.device, row.codelet == "scan_read" || row.codelet == "scan_write" ||
                                  row.codelet == "memory_pin"
                              ? "cpu"
                              : "cuda")
        << row.codelet;
  }
  expect_agreement("ASTERISM_DEVICE=cuda STARPU_LIMIT_CPU_MEM=73");
}

INSTANTIATE_TEST_SUITE_P(Settings, Slices, testing::ValuesIn(cases()),
                         [](const auto& each) { return each.param.name; });

INSTANTIATE_TEST_SUITE_P(FourierMethod, Slices, testing::ValuesIn(fourier_cases()),
                         [](const auto& each) { return each.param.name; });

TEST(SimdTargets, AllGiveTheReferenceSlices) {
  const support::Scratch scratch;
  const support::RawScan scan(40, 21, support::even_angles(19, 360));
  scan.write_dxchange("scan.h5");
  asterism::ScopedVariables variables;
  variables.set("ASTERISM_DEVICE", "cpu");
  asterism::Runtime runtime;
  for (const auto& [tilt, roll] : {std::pair(90.0, 0.0), {60, 0}, {60, 2}, {60, 30}}) {
    Backprojection method = support::whole_volume(scan.views, 18.6);
    for (Slice& slice : method.slices)
      slice = {slice.z, slice.centre_x, slice.centre_y, tilt, roll};
    const Stack plain =
        reference::backproject(support::minus_log(scan.transmissions()), scan.angles, method);
    const Stack ringless =
        reference::backproject(reference::remove_rings(scan.views, 5), scan.angles, method);
    for (const auto target : hwy::SupportedAndGeneratedTargets()) {
      hwy::SetSupportedTargetsForTest(target);
      asterism::BackprojectOptions options{.scan = {.input = "scan.h5"},
                                           .output = "out.tif",
                                           .centre_x = 18.6,
                                           .lamino_angle = tilt,
                                           .roll_angle = roll};
      asterism::backproject_scan(runtime, options);
      EXPECT_LT(support::relative_error(support::read_tiff("out.tif"), plain), tolerance)
          << hwy::TargetName(target) << ' ' << tilt << ' ' << roll;
      options.scan = {
          .input = "scan.h5", .signal = asterism::Signal::line_integrals, .ring_window = 5};
      asterism::backproject_scan(runtime, options);
      EXPECT_LT(support::relative_error(support::read_tiff("out.tif"), ringless), tolerance)
          << hwy::TargetName(target);
    }
    hwy::SetSupportedTargetsForTest(0);
  }
  Backprojection method = support::whole_volume(scan.views, 18.6);
  method.period = 80;
  const Stack gridded =
      reference::backproject(support::minus_log(scan.transmissions()), scan.angles, method);
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    asterism::backproject_scan(runtime, {.scan = {.input = "scan.h5"},
                                         .output = "out.tif",
                                         .centre_x = 18.6,
                                         .method = asterism::BackprojectMethod::fourier});
    EXPECT_LT(support::relative_error(support::read_tiff("out.tif"), gridded), gridding_tolerance)
        << hwy::TargetName(target);
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace
