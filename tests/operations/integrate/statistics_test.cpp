// Medians, given variances, logarithmic bins and curves along the azimuth.

#include <hwy/targets.h>

#include <random>

#include "asterism/integrate.hpp"
#include "support/jobs/small_frames.hpp"

namespace {

using support::expect_refusal;
using support::random_stack;
using support::read_result;
using support::Stack;
using support::worst_error;
using support::write_packed;

class Statistics : public support::OnEachImplementation<support::SmallFrames> {
 protected:
  // Outlines around the beam cross themselves, and have no one right area.
  Statistics() {
    Stack mask = random_stack(frames.width, frames.height, 1, 0, 9, 0);
    for (int i = 0; i < 36; ++i) mask(0, 11 + i / 6, 42 + i % 6) = 1;
    method.mask = mask.values;
    support::write_tiff("centre.tif", mask);
  }

  void expect_right(const std::string& flags) const {
    expect_right_patterns("-i frames.h5 --mask centre.tif " + flags);
  }
};

ON_EACH_IMPLEMENTATION(Statistics);

TEST_P(Statistics, MediansWithEverySplittingAndCorrection) {
  const Stack dark = random_stack(frames.width, frames.height, 1, 0, 8, 0.25);
  const Stack flat = random_stack(frames.width, frames.height, 1, 48, 80, 1 / 64.0);
  support::write_tiff("dark.tif", dark);
  support::write_tiff("flat.tif", flat);
  support::write_file("monitor.txt", "1.5\n0.25\n3\n");
  method.dark = dark.values;
  method.flat = flat.values;
  method.monitor = {1.5, 0.25, 3};
  method.is_dummy = [](double raw) { return raw == 60; };
  method.median = true;
  const std::string flags = "--median -d dark.tif -f flat.tif --monitor monitor.txt --dummy 60 ";
  for (const char* split : {"no", "bbox", "full"}) {
    method.split = split;
    expect_right(flags + "--split " + split);
  }
  method.sector = {-100, 170};
  method.chi_bins = 5;
  expect_right(flags + "--azimuth-range -100,170 --npt-azim 5");
}

TEST_P(Statistics, MediansOfEveryTypeWithManyEqualValues) {
  method.median = true;
  method.solid_angle = false;
  method.split = "no";
  for (const std::string type : {"<i1", "<u1", "<i2", "<u2", "<i4", "<u4", "<f4"}) {
    frames = random_stack(83, 37, 11, type[1] == 'u' ? 0 : -3, 4, type[1] == 'f' ? 0.125 : 1);
    if (type[1] == 'f') frames(0, 5, 5) = NAN;
    write_packed("frames.h5", frames, {type});
    SCOPED_TRACE(type);
    expect_right("--median --split no --no-solid-angle");
  }
}

// A GPU stages at most 4096 values, and an even number of them has two in the middle.
TEST_P(Statistics, TheMedianOfOneLargeBinIsThatOfItsPixels) {
  std::mt19937 random(5);  // NOLINT(bugprone-random-generator-seed): the same frames each time
  for (const int width : {1, 2, 255, 256}) {
    frames = random_stack(width, 151, 4, 0, 0);
    std::vector<double> expected;
    for (int frame = 0; frame < 4; ++frame) {
      std::vector<double> values(static_cast<std::size_t>(width) * 151);
      for (double& value : values) {
        const double normal = std::normal_distribution()(random);
        value = static_cast<float>(
            std::array{normal, std::exp(20 * normal) * 1e-30, 7.0, std::round(normal)}[frame % 4U]);
        value = std::min(value, 1e9);
      }
      std::ranges::copy(values, &frames(frame, 0, 0));
      std::ranges::sort(values);
      expected.push_back((values[values.size() / 2] + values[(values.size() - 1) / 2]) / 2);
    }
    write_packed("frames.h5", frames, {"<f4"});
    start(variables +
          "asterism integrate -i frames.h5 --poni setup.poni --npt 1 --radial-range 0,100 "
          "--median --split no --no-solid-angle -o out.h5");
    EXPECT_LT(worst_error(read_result("data"), expected), 1e-7) << width;
  }
}

TEST_P(Statistics, GivenVariancesReplacePoissons) {
  frames = random_stack(83, 37, 11, 90, 110);
  for (std::size_t i = 0; i < frames.values.size(); i += 31) frames.values[i] += 4000;
  write_packed("frames.h5", frames);
  method.is_dummy = [](double raw) { return raw == 100; };
  for (const int images : {1, 11}) {
    Stack variances = random_stack(83, 37, images, 0, 900, 1 / 4096.0);
    variances(0, 3, 70) = NAN;
    variances(images - 1, 30, 2) = -1;
    support::write_file("v.npy", support::format_npy(variances, "<f4"));
    method.variances = variances.values;
    method.clip.reset();
    method.error_model = "poisson";
    for (const char* split : {"full", "bbox", "no"}) {
      method.split = split;
      expect_right(fmt::format("--variance v.npy --dummy 100 --split {}", split));
    }
    method.clip = 3;
    method.error_model = "hybrid";
    expect_right("--variance v.npy --dummy 100 --sigma-clip 3");
  }
}

TEST_P(Statistics, LogarithmicBinsShareByArea) {
  method.log_radial = true;
  for (const char* split : {"no", "bbox", "full"}) {
    method.split = split;
    method.radial_range.reset();
    method.sector.reset();
    method.chi_bins = 0;
    const std::string flags = fmt::format("--log-radial --split {} --mask centre.tif ", split);
    if (method.split != "no") expect_right(flags);
    method.radial_range = {3, 14};
    expect_right(flags + "--radial-range 3,14");
    method.sector = {150, 200};
    method.chi_bins = 9;
    expect_right(flags + "--radial-range 3,14 --azimuth-range 150,200 --npt-azim 9");
  }
  const std::vector<double> centres = read_result("radial");
  EXPECT_NEAR(centres[0], 3 * std::pow(14 / 3.0, 0.5 / 40), 1e-6);
  EXPECT_NEAR(centres[39] / centres[38], std::pow(14 / 3.0, 1.0 / 40), 1e-6);
}

using RareOptions = support::SmallFrames;

TEST_F(RareOptions, MediansAtEverySimdLevel) {
  asterism::Runtime runtime;
  method.median = true;
  const reference::Curves expected = method.integrate(frames);
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    asterism::integrate_frames(runtime, {.frames = {{"frames.h5"}},
                                         .output = "out.h5",
                                         .poni = "setup.poni",
                                         .radial_bins = 40,
                                         .splitting = asterism::Splitting::bounding_box,
                                         .median = true});
    EXPECT_LT(worst_error(read_result("data"), expected.intensities.values), 1e-6)
        << hwy::TargetName(target);
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST_F(RareOptions, TheErrorOfAMedianIsItsScatter) {
  std::mt19937 random(3);  // NOLINT(bugprone-random-generator-seed): the same frames each time
  frames = random_stack(83, 37, 400, 0, 0);
  for (double& value : frames.values) value = std::poisson_distribution(3000)(random);
  write_packed("frames.h5", frames);
  support::run_ok(
      "asterism integrate -i frames.h5 --poni setup.poni --npt 10 --radial-range 4,14 --median "
      "--no-solid-angle -o out.h5");
  const std::vector<double> medians = read_result("data");
  const std::vector<double> errors = read_result("data_errors");
  double squares = 0;
  for (std::size_t i = 0; i < medians.size(); ++i)
    squares += std::pow((medians[i] - 3000) / errors[i], 2) / 4000;
  EXPECT_NEAR(std::sqrt(squares), 1, 0.05);
}

TEST_F(RareOptions, OneRadialBinGivesATextAlongTheAzimuth) {
  method.radial_bins = 1;
  method.chi_bins = 12;
  method.radial_range = {5, 9};
  method.sector = {-60, 60};
  const std::string line =
      "asterism integrate -i frames.h5 --frames 0 --poni setup.poni --npt-azim 12 --radial-range "
      "5,9 --azimuth-range -60,60 --preview chi.png -o chi.dat ";
  expect_refusal(line, {"a cake needs an .h5 file", "set --npt to 1"});
  expect_refusal(line + "--unit chi_deg", {"give --npt-azim and set --npt to 1"});
  support::run_ok(line + "--npt 1");
  const reference::Curves expected = method.integrate(support::pages_of(frames, 0, 1));
  const auto columns = support::read_columns("chi.dat");
  EXPECT_NEAR(columns.at(0).at(0), -55, 1e-4);
  EXPECT_NEAR(columns.at(0).at(11), 55, 1e-4);
  EXPECT_LT(worst_error(columns.at(1), expected.intensities.values), 1e-6);
  EXPECT_LT(worst_error(columns.at(2), expected.errors.values), 1e-5);
  EXPECT_THAT(support::read_file("chi.dat"), testing::HasSubstr("# chi_deg I sigma\n"));
}

TEST_F(RareOptions, ThoseWithoutAnEffectAreRefused) {
  support::write_tiff("one.tif", support::pages_of(frames, 0, 1));
  support::write_tiff("two.tif", support::pages_of(frames, 0, 2));
  support::write_tiff("small.tif", random_stack(8, 8, 1, 0, 9));
  for (const auto& [flags, message] : std::map<std::string, std::string>{
           {"--median --sigma-clip", "exclude each other"},
           {"--median --error-model azimuthal", "no other --error-model"},
           {"--median --variance one.tif", "no --variance"},
           {"--variance one.tif --error-model azimuthal", "no effect"},
           {"--variance one.tif --variance-floor 1", "no effect"},
           {"--variance two.tif", "has 2 images; expected one, or one for each of the 3 frames"},
           {"--variance small.tif", "has 8 rows and 8 columns"},
           {"--log-radial --radial-range 0,10", "starts above 0"},
           {"--follow-timeout 1", "needs --follow"}})
    expect_refusal(command + ("-i frames.h5 " + flags), {message});
  support::run_ok(command + std::string("-i frames.h5 --median --variance-floor 1 --log-radial"));
}

}  // namespace
