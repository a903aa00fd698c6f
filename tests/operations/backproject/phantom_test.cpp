// From simulated raw scans back to their phantom.

#include <nlohmann/json.hpp>

#include "support/jobs/small_scan.hpp"

namespace {

using support::read_tiff;
using support::relative_error;
using support::run_ok;
using support::Stack;

class Phantom : public testing::Test {
 protected:
  static void simulate(const std::string& flags) {
    run_ok("asterism simulate scan -o scan.h5 --truth truth.tif " + flags);
  }

  static Stack slices(const std::string& flags, const std::string& variables = "") {
    run_ok(variables + " asterism backproject -i scan.h5 -o out.tif --report report.json " + flags);
    return read_tiff("out.tif");
  }

  static double found_centre(const std::string& flags) {
    return std::stod(run_ok("asterism backproject -i scan.h5 -o out.tif --z 0 " + flags)
                         .substr(std::string("centre: ").size()));
  }

  static double work_of(const std::string& codelet, const std::string& field = "work") {
    const auto report = nlohmann::json::parse(support::read_file("report.json"));
    double work = 0;
    for (const auto& task : report.at("tasks"))
      work += task.at("codelet") == codelet ? task.at(field).get<double>() : 0;
    return work;
  }

  static void expect_streaming(const std::string& free, const std::string& limited) {
    simulate("--width 192 --height 160 --views 120 --overall-angle 360");
    for (const std::string flags : {"", "--remove-rings", "--method fourier", "--lamino-angle 60",
                                    "--lamino-angle 60 --remove-rings"}) {
      const Stack whole = slices("--center 96 " + flags, free);
      const double pieces = work_of("backproject_filter", "count");
      EXPECT_LT(relative_error(slices("--center 96 " + flags, limited), whole), 1e-5) << flags;
      EXPECT_GT(work_of("backproject_filter", "count"), pieces) << flags;
    }
  }

 private:
  support::Scratch scratch_;
};

// The grid's corners are not seen in every view.
constexpr const char* inside = " --x-region -43.5,44 --y-region -43.5,44 ";

Stack inner_truth() {
  const Stack truth = read_tiff("truth.tif");
  const int margin = (truth.width - 88) / 2;
  Stack inner{88, 88, {}};
  for (int i = 0; i < truth.pages() * 88 * 88; ++i)
    inner.values.push_back(truth(i / 88 / 88, margin + i / 88 % 88, margin + i % 88));
  return inner;
}

TEST_F(Phantom, ComesBackWithNoFlagButItsFile) {
  simulate("--width 128 --height 24 --views 240 --center 61.7 --no-noise");
  EXPECT_LT(relative_error(slices(inside), inner_truth()), 0.06);
  EXPECT_GT(relative_error(slices(inside + std::string("--center 62.7")), inner_truth()), 0.12);
}

TEST_F(Phantom, ComesBackFromHalfAcquisition) {
  simulate("--width 128 --height 8 --views 480 --overall-angle 360 --center 16.4 --no-noise");
  EXPECT_LT(relative_error(slices(inside + std::string("--half-acquisition")), inner_truth()),
            0.06);
  EXPECT_LT(relative_error(slices(inside), inner_truth()), 0.06);
  EXPECT_GT(relative_error(slices(inside + std::string("--no-half-acquisition")), inner_truth()),
            0.3);
}

TEST_F(Phantom, ComesBackAsWellByTheFourierMethod) {
  for (const char* scan : {"--views 240 --center 61.7 --no-noise", "--views 240 --counts 20000",
                           "--views 480 --overall-angle 360 --center 16.4 --no-noise"}) {
    simulate(std::string("--width 128 --height 20 ") + scan);
    const Stack direct = slices(inside);
    const Stack gridded = slices(inside + std::string("--method fourier"));
    EXPECT_GT(work_of("backproject_fourier"), 0);
    EXPECT_LT(relative_error(gridded, inner_truth()), 1.1 * relative_error(direct, inner_truth()))
        << scan;
  }
  // The corners go wrong if the rows repeat too soon.
  simulate("--width 128 --height 4 --views 400 --no-noise");
  EXPECT_LT(relative_error(slices("--method fourier"), slices("")), 0.03);
}

TEST_F(Phantom, TheFourierMethodNamesWhatItCannotDo) {
  simulate("--width 32 --height 8 --views 30 --overall-angle 360");
  for (const auto& [flags, cause] : std::vector<std::pair<std::string, std::string>>{
           {"--lamino-angle 60", "a --lamino-angle other than 90"},
           {"--parameter x-center --region 15,17", "a sweep of --parameter"},
           {"--center 16 --roll-angle 2 --filter none", "a roll together with --filter none"},
           {"--x-region -16,16,2", "steps in --x-region"},
           {"--y-region 900,910", "far beyond the detector"}}) {
    const support::Outcome outcome =
        support::run("asterism backproject -i scan.h5 -o out.tif --method fourier " + flags);
    EXPECT_EQ(outcome.status, 2) << flags;
    EXPECT_THAT(outcome.err, testing::HasSubstr("--method fourier cannot take")) << flags;
    EXPECT_THAT(outcome.err, testing::HasSubstr(cause));
  }
}

TEST_F(Phantom, LosesItsRings) {
  simulate("--width 128 --height 8 --views 240 --stripes 0.04 --no-noise");
  const double with_rings =
      relative_error(slices(inside + std::string("--center 64")), inner_truth());
  EXPECT_LT(
      relative_error(slices(inside + std::string("--center 64 --remove-rings 5")), inner_truth()),
      0.7 * with_rings);
}

TEST_F(Phantom, HasItsCentreFoundDespiteNoiseAndStripes) {
  for (const auto& [scan, flags] : std::vector<std::pair<std::string, std::string>>{
           {"--center 131.3", ""},
           {"--center 110.85 --overall-angle -360", ""},
           {"--center 140.1 --overall-angle 175", ""},
           {"--center 220.6 --overall-angle 360", "--half-acquisition"},
           {"--center 121.4 --lamino-angle 60", "--lamino-angle 60"},
           {"--center 135.7 --lamino-angle 70 --roll-angle 0.8",
            "--lamino-angle 70 --roll-angle 0.8"}}) {
    simulate("--counts 3000 --stripes 0.003 " + scan);
    EXPECT_NEAR(found_centre(flags), std::stod(scan.substr(9)), 0.25) << scan;
  }
}

TEST_F(Phantom, IsTheSameFromFoldersOfTiffFiles) {
  simulate("--width 32 --height 8 --views 30");
  run_ok("asterism simulate scan -o scan/ --width 32 --height 8 --views 30");
  run_ok(
      "asterism backproject -i scan/projections --flats scan/flats --darks scan/darks --center 16 "
      "-o tiff.tif");
  EXPECT_LT(relative_error(read_tiff("tiff.tif"), slices("--center 16")), 1e-5);
}

TEST_F(Phantom, IsPreviewedFromOneRow) {
  simulate("--width 64 --height 200 --views 50");
  const Stack whole = slices("");
  EXPECT_LT(relative_error(slices("--z 7.5 --preview slice.png"), support::pages_of(whole, 107, 1)),
            1e-5);
  EXPECT_EQ(work_of("scan_read"), 50 * 64 * 2);
  EXPECT_THAT(support::read_file("slice.png"), testing::StartsWith("\x89PNG"));
}

TEST_F(Phantom, StreamsThroughLittleHostMemory) {
  expect_streaming("STARPU_NCUDA=0", "STARPU_NCUDA=0 STARPU_LIMIT_CPU_MEM=120");
}

TEST_F(Phantom, StreamsThroughLittleGpuMemory) {
  REQUIRE_GPU();
  expect_streaming("ASTERISM_DEVICE=cuda", "ASTERISM_DEVICE=cuda STARPU_LIMIT_CUDA_MEM=24");
  EXPECT_THAT(support::placements("report.json", "backproject_laminography"),
              testing::ElementsAre("cuda 1 dynamic"));
}

TEST_F(Phantom, TheUsualWindowForRingsSuitsTheWidth) {
  simulate("--width 128 --height 2 --views 192 --stripes 0.02");
  const auto error_with = [&](const std::string& flags) {
    return relative_error(slices(inside + ("--center 64 " + flags)), inner_truth());
  };
  EXPECT_LT(error_with("--remove-rings"), 0.9 * error_with("--remove-rings 21"));
  EXPECT_LT(error_with("--remove-rings"), 0.9 * error_with(""));
  simulate("--width 512 --height 2 --views 30");
  for (const auto& [bin, window] : {std::pair(1, 21), {2, 9}, {16, 3}}) {
    const std::string flags = fmt::format("--center 256 --z 0 --bin {} --remove-rings ", bin);
    EXPECT_LT(relative_error(slices(flags), slices(flags + std::to_string(window))), 1e-6) << bin;
  }
  EXPECT_THAT(support::run("asterism backproject -i scan.h5 --center 256 --z 0 -o one.tif").err,
              testing::HasSubstr("1 slice of"));
}

}  // namespace
