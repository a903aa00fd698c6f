#include <numeric>

#include "asterism/error.hpp"
#include "cryo/particles/dataset.hpp"
#include "support/inputs/fsc_tables.hpp"
#include "support/jobs/small_job.hpp"

namespace {

using support::curve_in;
using support::expect_refusal;
using support::read_cube;
using support::relative_error;
using support::run_ok;
using testing::HasSubstr;

class HalfMaps : public support::SmallJob {
 protected:
  /// Against the reference's map of the shots for which `is_in` holds.
  template <class Test>
  void expect_map_of(const std::string& path, const reference::Method& method, Test is_in) const {
    reference::Scene part{scene.groups, {}};
    for (std::size_t i = 0; i < scene.shots.size(); ++i) {
      if (is_in(i)) part.shots.push_back(scene.shots[i]);
    }
    EXPECT_LT(relative_error(read_cube(path), reference::reconstruct(part, method)), 1e-4) << path;
  }

  void expect_three_maps(const std::string& device) const {
    using Kernel = reference::Method::Kernel;
    for (const Kernel kernel : {Kernel::blob, Kernel::trilinear}) {
      run_ok("ASTERISM_DEVICE=" + device + command + "--half-maps --sym c3 --batchSize 7" +
             (kernel == Kernel::blob ? "" : " --skip_gridding"));
      const reference::Method method{.kernel = kernel, .symmetry = {{{0, 0, 1}, 3}}};
      expect_map_of("map.mrc", method, [](std::size_t) { return true; });
      expect_map_of("map_half1.mrc", method, [](std::size_t i) { return i / 2 % 2 == 0; });
      expect_map_of("map_half2.mrc", method, [](std::size_t i) { return i / 2 % 2 == 1; });
    }
  }
};

TEST_F(HalfMaps, EqualThreeRunsOnTheCpu) { expect_three_maps("cpu"); }

TEST_F(HalfMaps, EqualThreeRunsOnTheGpu) {
  REQUIRE_GPU();
  expect_three_maps("cuda");
}

TEST_F(HalfMaps, ComeFromOneReadOfTheData) {
  run_ok(std::string(command) + "--half-maps --batchSize 24");
  for (const support::TaskRow& row : support::read_tasks("report.json")) {
    EXPECT_TRUE(row.codelet != "fourier_read" || row.count == 1);
  }
}

TEST_F(HalfMaps, OfXmippsFlagAreTheFirstAndTheSecondHalfOfTheRows) {
  edit("particles.star", "_rlnRandomSubset", "_rlnOther");
  EXPECT_THAT(support::run(std::string(command) + "--prepare_fsc root").err,
              HasSubstr("no half sets"));
  expect_map_of("root_1_recons.vol", {}, [](std::size_t i) { return i < 12; });
  expect_map_of("root_2_recons.vol", {}, [](std::size_t i) { return i >= 12; });
}

TEST_F(HalfMaps, NeedBothHalves) {
  scene.shots.resize(2);
  reference::write_scene(scene);
  expect_refusal(std::string(command) + "--half-maps", {"no particle in half 2"});
}

TEST_F(HalfMaps, HaveTheirFscTabulatedDrawnAndPrinted) {
  run_ok("asterism simulate particles -n 300 --box 33 --noise 8 -o noisy.star");
  const std::string printed =
      run_ok("reconstruct_fourier -i noisy.star --ctf --half-maps -o 'a<b&c.mrc'");
  const std::vector<double> expected =
      support::shell_correlations(read_cube("a<b&c_half1.mrc"), read_cube("a<b&c_half2.mrc"));
  const std::vector<double> curve = curve_in("a<b&c_fsc.star");
  ASSERT_EQ(curve.size(), 17);
  for (std::size_t shell = 1; shell < curve.size(); ++shell)
    EXPECT_NEAR(curve[shell], expected[shell], 1e-4);

  const auto last =
      std::find_if(expected.begin() + 1, expected.end(), [](double fsc) { return fsc < 0.143; }) -
      expected.begin() - 1;
  ASSERT_THAT(last, testing::AllOf(testing::Gt(1), testing::Lt(16)));
  EXPECT_THAT(printed,
              HasSubstr(fmt::format("0.143: {:.2f} Å", 33 * 2.0 / static_cast<double>(last))));
  EXPECT_THAT(support::read_file("a<b&c_fsc.svg"), HasSubstr("a&#60;b&#38;c.mrc"));
}

TEST_F(HalfMaps, HaveRelionsFsc) {
  REQUIRE_REFERENCE_DATA();
  run_ok(
      fmt::format("reconstruct_fourier --i '{}/star31/particles.star' --ctf --skip_gridding "
                  "--half-maps --o map.mrc",
                  support::reference_data().string()));
  const std::vector<double> curve = curve_in("map_fsc.star");
  EXPECT_THAT(std::vector(curve.begin() + 12, curve.begin() + 16),
              testing::Pointwise(testing::DoubleNear(0.01), {0.768, 0.555, 0.290, 0.111}));
}

class Halves : public HalfMaps {
 protected:
  Halves() { edit("particles.star", "_rlnRandomSubset", "_rlnOther"); }

  /// The rows' halves, from a table whose rows are `images` of the stack, each with `columns`.
  static std::vector<int> halves_of(const std::vector<int>& images, const std::string& labels = "",
                                    const std::function<std::string(int)>& columns = {}) {
    std::string text =
        "data_\nloop_\n_rlnImageName\n_rlnAngleRot\n_rlnAngleTilt\n_rlnAnglePsi\n" + labels;
    for (const int image : images) {
      text += fmt::format("{0}@many.mrcs {0} {0} 0 {1}\n", image, columns ? columns(image) : "");
    }
    support::write_file("many.star", text);
    support::write_file("many.mrcs", support::mrc_bytes(4, 4, std::vector<double>(16 * 600)));
    asterism::Runtime runtime;
    const auto data =
        asterism::cryo::load_dataset(runtime.engine(), {.input = "many.star", .half_maps = true});
    std::vector<int> halves(images.size());
    std::ranges::transform(data.set.particles, halves.begin(), &asterism::io::ParticleRecord::half);
    return halves;
  }

  static std::vector<int> numbers(int first, int count) {
    std::vector<int> all(static_cast<std::size_t>(count));
    std::iota(all.begin(), all.end(), first);
    return all;
  }

  /// How many runs of `length` rows lie in one half.
  static int whole_runs(const std::vector<int>& halves, int length) {
    int whole = 0;
    for (auto run = halves.begin(); run != halves.end(); run += length)
      whole += std::count(run, run + length, *run) == length ? 1 : 0;
    return whole;
  }
};

TEST_F(Halves, FollowTheImageAndNotItsRow) {
  const std::vector<int> halves = halves_of(numbers(1, 600));
  for (const auto start : {halves.begin(), halves.begin() + 300})
    EXPECT_LT(std::abs(std::count(start, start + 300, 1) - 150), 30);
  std::vector<int> others = numbers(101, 400);
  std::ranges::reverse(others);
  others.insert(others.end(), {7, 7, 300});
  const std::vector<int> again = halves_of(others);
  for (std::size_t i = 0; i < others.size(); ++i)
    EXPECT_EQ(again[i], halves[static_cast<std::size_t>(others[i] - 1)]) << others[i];
}

TEST_F(Halves, AreEvenForFewImages) {
  for (int first = 1; first < 40; first += 2)
    EXPECT_THAT(halves_of(numbers(first, 2)), testing::UnorderedElementsAre(1, 2));
}

TEST_F(Halves, KeepFilamentsAndTiltSeriesWhole) {
  const auto tube = [](int i) {
    return fmt::format("m{}.mrc {}", (i - 1) / 120, (i - 1) / 40 % 3);
  };
  EXPECT_EQ(
      whole_runs(halves_of(numbers(1, 600), "_rlnMicrographName\n_rlnHelicalTubeID\n", tube), 40),
      15);
  const auto tilt = [](int i) { return fmt::format("p{} -{}", (i - 1) / 40, i % 40); };
  const std::vector<int> halves =
      halves_of(numbers(1, 240), "_rlnGroupName\n_rlnCtfBfactor\n", tilt);
  EXPECT_EQ(whole_runs(halves, 40), 6);
  EXPECT_LT(std::abs(std::ranges::count(halves, 1) - 120), 60);
}

TEST_F(Halves, DoNotFollowRelionsGroupsOfScale) {
  const auto group = [](int i) { return fmt::format("group_{}", (i - 1) / 300); };
  EXPECT_EQ(halves_of(numbers(1, 600), "_rlnGroupName\n", group), halves_of(numbers(1, 600)));
}

TEST_F(Halves, ComeFromAColumnOfZerosAsFromNone) {
  const auto zero = [](int) { return "0"; };
  EXPECT_EQ(halves_of(numbers(1, 50), "_rlnRandomSubset\n", zero), halves_of(numbers(1, 50)));
  expect_refusal("reconstruct_fourier -i many.star --subset 1",
                 {"rlnRandomSubset is 0 throughout"});
  EXPECT_THAT(support::message_of<asterism::InputError>([] {
                halves_of(numbers(1, 50), "_rlnRandomSubset\n",
                          [](int i) { return std::to_string(i % 3); });
              }),
              HasSubstr("is 0 in 16 of the 50 rows"));
}

TEST_F(Halves, OfATableThatListsEachImageTwiceAreThoseOfOneListing) {
  run_ok(std::string(command) + "--half-maps && mv map_half1.mrc once.mrc");
  support::fs::create_symlink("particles1.mrcs", "a.mrcs");
  run_ok("grep @ particles.star | sed 's/@particles1/@a/' > again && cat again >> particles.star");
  run_ok(std::string(command) + "--half-maps");
  EXPECT_LT(relative_error(read_cube("map_half1.mrc"), read_cube("once.mrc")), 1e-4);
  expect_refusal(std::string(command) + "--prepare_fsc root", {"rows 1 and 25", "24 images"});
}

TEST_F(HalfMaps, ThatShareAnImageAreRefused) {
  edit("particles.star", "\n2@", "\n1@");
  run_ok(std::string(command) + "--half-maps");
  edit("particles.star", "\n7@", "\n5@./");
  const std::string line = std::string(command) + "--half-maps ";
  expect_refusal(line, {"rows 5 and 7", "both halves", "--ignore-columns rlnRandomSubset"});
  run_ok(line + "--ignore-columns rlnRandomSubset");
}

TEST_F(HalfMaps, StayUnfilteredBesideAFilteredMap) {
  run_ok(std::string(command) +
         "--half-maps && mv map_fsc.star curve.star && mv map_half1.mrc half.mrc && mv map.mrc "
         "whole.mrc");
  run_ok(std::string(command) + "--half-maps --fsc curve.star");
  EXPECT_LT(relative_error(read_cube("map_half1.mrc"), read_cube("half.mrc")), 1e-5);
  EXPECT_GT(relative_error(read_cube("map.mrc"), read_cube("whole.mrc")), 0.3);
}

TEST_F(HalfMaps, ThatAgreeToTheEndGiveNoResolution) {
  run_ok("asterism simulate particles -n 300 --box 24 --noise 0.3 -o clean.star");
  EXPECT_THAT(run_ok("reconstruct_fourier -i clean.star --half-maps --maxres 10 -o map.mrc"),
              testing::AllOf(HasSubstr("never falls"), testing::Not(HasSubstr("Å"))));
  EXPECT_THAT(support::read_file("map_fsc.svg"), testing::Not(HasSubstr("Å at")));
}

}  // namespace
