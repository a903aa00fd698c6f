// Post-processing and masks, on maps whose truth is known.

#include "asterism/postprocess.hpp"

#include "reference/cryo/scene.hpp"
#include "support/caller_memory.hpp"
#include "support/inputs/maps.hpp"
#include "support/measures.hpp"
#include "support/refusal.hpp"

namespace {

using support::Cube;
using support::expect_refusal;
using support::read_cube;
using support::read_file;
using support::run_ok;
using support::star_value;
using support::write_cube;
using testing::HasSubstr;
using testing::Not;

/// Atoms at random places in a ball, as Gaussians of this B-factor.
Cube molecule(int box, double pixel, double radius, double b_factor) {
  const double sigma = std::sqrt(b_factor / 8) / std::numbers::pi / pixel;
  std::mt19937 random(3);  // NOLINT(bugprone-random-generator-seed): the same molecule
  std::uniform_real_distribution<double> place(-radius, radius);
  Cube map = support::empty_cube(box);
  for (int atom = 0; atom < 1500; ++atom) {
    const reference::Point p = {place(random), place(random), place(random)};
    if (std::hypot(p[0], p[1], p[2]) > radius) continue;
    const Cube near = support::empty_cube(13);
    near.for_each([&](int i, int j, int k) {
      const int x = i + static_cast<int>(p[0]);
      const int y = j + static_cast<int>(p[1]);
      const int z = k + static_cast<int>(p[2]);
      map(x, y, z) += std::exp(-std::pow(std::hypot(x - p[0], y - p[1], z - p[2]) / sigma, 2) / 2);
    });
  }
  return map;
}

class Postprocessing : public testing::Test {
 protected:
  static constexpr double pixel = 1.5;

  Postprocessing() {
    write_cube("a_half1.mrc", support::with_noise(truth, 0.6, 1), pixel);
    write_cube("a_half2.mrc", support::with_noise(truth, 0.6, 2), pixel);
  }

  static double resolution() { return star_value("out.star", "rlnFinalResolution"); }

  support::Scratch scratch;
  Cube truth = molecule(64, pixel, 14, 240);
  const std::string line = "asterism postprocess -i a_half1.mrc -o out ";
};

TEST_F(Postprocessing, MasksAndSharpensByDefault) {
  run_ok(line + "--mask none");
  const double unmasked = resolution();
  const support::Outcome outcome = support::run(line);
  EXPECT_THAT(outcome.err, Not(HasSubstr("warning")));
  EXPECT_THAT(outcome.out, HasSubstr(fmt::format("{:.2f}", resolution())));
  EXPECT_LT(resolution(), unmasked);

  const Cube mask = read_cube("out_automask.mrc");
  Cube masked = read_cube("out.mrc");
  mask.for_each([&](int x, int y, int z) {
    const double radius = std::hypot(x, y, z);
    if (radius < 13 || radius > 29) {
      ASSERT_EQ(mask(x, y, z), radius < 13 ? 1 : 0) << radius;
    }
    masked(x, y, z) *= mask(x, y, z);
  });
  EXPECT_LT(support::relative_error(read_cube("out_masked.mrc"), masked), 1e-6);
  const Cube sharp = molecule(64, pixel, 14, 60);
  EXPECT_GT(support::correlation(masked, sharp),
            support::correlation(read_cube("a_half1.mrc"), sharp));
  EXPECT_THAT(read_file("out.svg"), testing::AllOf(HasSubstr("FSC"), HasSubstr("Guinier")));
}

// Noise flattens the Guinier plot, so these halves have little.
TEST_F(Postprocessing, FitsTheBFactorOfTheAtoms) {
  write_cube("a_half1.mrc", support::with_noise(truth, 0.01, 1), pixel);
  write_cube("a_half2.mrc", support::with_noise(truth, 0.01, 2), pixel);
  run_ok(line + "--autob_highres 4");
  EXPECT_NEAR(star_value("out.star", "rlnBfactorUsedForSharpening"), -240, 12);
}

TEST_F(Postprocessing, FollowsReconstructionByTheCommandThatThisNames) {
  run_ok("asterism simulate particles -n 300 --box 48 -o in.star");
  const std::string said =
      support::run("reconstruct_fourier -i in.star --half-maps -o 'my map.mrc'").err;
  const std::size_t start = said.find("asterism postprocess");
  ASSERT_NE(start, std::string::npos) << said;
  EXPECT_THAT(run_ok(said.substr(start, said.find('\n', start) - start)), HasSubstr("resolution"));
}

TEST_F(Postprocessing, GivesArraysWhatItWrites) {
  run_ok(line + "--bfactor -80");
  const auto array_of = [](const char* name) {
    const Cube cube = read_cube(name);
    return support::CallerArray<float>({cube.values.begin(), cube.values.end()}, {64, 64, 64},
                                       false);
  };
  asterism::Runtime runtime;
  const asterism::PostprocessResult result =
      postprocess_map(runtime, {.first = asterism::Array(array_of("a_half1.mrc").view()),
                                .second = asterism::Array(array_of("a_half2.mrc").view()),
                                .pixel_size = pixel,
                                .b_factor = -80});
  EXPECT_LT(support::relative_error(result.values, read_cube("out.mrc").values), 1e-6);
  EXPECT_LT(support::relative_error(result.masked, read_cube("out_masked.mrc").values), 1e-6);
  EXPECT_NEAR(result.fsc.resolution(0.143).value_or(0), resolution(), 1e-5);
}

TEST_F(Postprocessing, CatchesAMaskThatIsTooTight) {
  Cube mask = truth;
  for (double& value : mask.values) value = value > 2 ? 1 : 0;
  write_cube("tight.mrc", mask, pixel);
  EXPECT_THAT(support::run(line + "--mask tight.mrc").err,
              testing::ContainsRegex("warning: .*mask"));
  EXPECT_EQ(support::run(line + "--mask tight.mrc --strict").status, 2);
}

TEST_F(Postprocessing, RemovesAnOutdatedMaskedMapButKeepsTheMask) {
  run_ok(line);
  run_ok(line + "--mask none");
  EXPECT_FALSE(support::fs::exists("out_masked.mrc"));
  EXPECT_TRUE(support::fs::exists("out_automask.mrc"));
}

TEST_F(Postprocessing, RefusesHalvesThatSayNothing) {
  expect_refusal(line + "--i2 a_half1.mrc", {"the same map"});
  Cube scaled = read_cube("a_half1.mrc");
  for (double& value : scaled.values) value = 2 * value + 1;
  write_cube("copy.mrc", scaled, pixel);
  expect_refusal(line + "--i2 copy.mrc", {"the same map"});
  write_cube("other.mrc", support::with_noise(truth, 1), 2 * pixel);
  expect_refusal(line + "--i2 other.mrc", {"1.5", "--angpix"});
  expect_refusal("asterism postprocess -i other.mrc -o out", {"half1", "--i2"});
  expect_refusal(line + "--mask a_half2.mrc", {"expected values from 0 to 1"});
  expect_refusal(line + "--bfactor -100000 --skip_fsc_weighting", {"--bfactor", "overflow"});
  expect_refusal(line + "--locres", {"--locres"});
  expect_refusal("asterism postprocess -i a_half1.mrc -o a_half2", {"a_half2.mrc", "input"});
}

TEST(Masks, FollowTheDistanceFromTheVoxelsAboveTheThreshold) {
  const support::Scratch scratch;
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the same cases
  const auto nearest = [](const Cube& set, bool is_inside, int x, int y, int z) {
    double least = HUGE_VAL;
    set.for_each([&](int i, int j, int k) {
      if ((set(i, j, k) > 0) == is_inside) least = std::min(least, std::hypot(x - i, y - j, z - k));
    });
    return least;
  };
  for (const auto& [box, extension, edge] :
       {std::tuple(12, 2.0, 3.0), {13, 1.5, 0.0}, {11, 0.0, 4.5}, {12, -1.5, 2.0}}) {
    Cube map = support::empty_cube(box);
    for (double& value : map.values) value = (random() % 200 == 0) == (extension >= 0) ? 1 : 0;
    write_cube("map.mrc", map, 2);
    run_ok(fmt::format(
        "asterism mask -i map.mrc -o mask.mrc --lowpass 0 --ini_threshold 0.5 --extend_inimask {} "
        "--width_soft_edge {}",
        extension, edge));
    Cube grown = map;
    map.for_each([&, by = extension](int x, int y, int z) {
      if (nearest(map, by > 0, x, y, z) < std::abs(by)) grown(x, y, z) = by > 0 ? 1 : 0;
    });
    Cube expected = grown;
    map.for_each([&, width = edge](int x, int y, int z) {
      if (const double d = nearest(grown, true, x, y, z); d < width)
        expected(x, y, z) = 0.5 + 0.5 * std::cos(std::numbers::pi * d / width);
    });
    EXPECT_LT(support::relative_error(read_cube("mask.mrc"), expected), 1e-6) << box;
  }
}

TEST(Masks, AreRefusedIfTheyWouldBeEmptyOrHaveTwoSources) {
  const support::Scratch scratch;
  write_cube("map.mrc", molecule(40, 2, 8, 200), 2);
  expect_refusal("asterism mask -i map.mrc -o mask.mrc --ini_threshold 1000", {"1000", "map.mrc"});
  expect_refusal("asterism mask -i map.mrc -o mask.mrc --box_size 20", {"either"});
  expect_refusal("asterism mask -i map.mrc -o map.mrc", {"input"});
  write_cube("coarse.mrc", read_cube("map.mrc"), 3);
  expect_refusal("asterism mask -i map.mrc -o mask.mrc --and coarse.mrc", {"3 Å", "--angpix"});
  run_ok("asterism mask -i map.mrc -o mask.mrc --and coarse.mrc --angpix 2");
  Cube negative = read_cube("map.mrc");
  for (double& value : negative.values) value = -value;
  write_cube("negative.mrc", negative, 2);
  expect_refusal("asterism mask -i negative.mrc -o mask.mrc", {"is negative", "--ini_threshold"});
  run_ok("asterism mask -i negative.mrc -o mask.mrc --ini_threshold -0.1 --invert");
  write_cube("flat.mrc", support::empty_cube(20), 2);
  expect_refusal("asterism mask -i flat.mrc -o mask.mrc", {"map"});
}

}  // namespace
