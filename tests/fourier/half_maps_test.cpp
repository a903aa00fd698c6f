#include "io/star.hpp"
#include "support/small_job.hpp"

namespace {

using support::expect_refusal;
using support::read_cube;
using support::relative_error;
using support::run_ok;
using testing::HasSubstr;

std::vector<double> curve_in(const std::string& path) {
  asterism::io::StarReader table(path);
  table.next_table();
  std::vector<double> curve;
  while (table.next_row())
    curve.push_back(table.number(table.find({"rlnFourierShellCorrelation"}).value()));
  return curve;
}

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

TEST_F(HalfMaps, WithoutSubsetsAreTheFirstAndTheSecondHalfOfTheRows) {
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

class Fsc : public support::SmallJob {
 protected:
  Fsc() { run_ok(std::string(command) + "--half-maps"); }
};

TEST_F(Fsc, MultipliesBothMapsByTheMask) {
  support::Cube mask = support::empty_cube(20);
  support::Cube first = read_cube("map_half1.mrc");
  support::Cube second = read_cube("map.mrc");
  mask.for_each([&](int x, int y, int z) {
    mask(x, y, z) = std::clamp((8 - std::hypot(x, y - 1, z)) / 4, 0.0, 1.0);
    first(x, y, z) *= mask(x, y, z);
    second(x, y, z) *= mask(x, y, z);
  });
  support::write_file("mask.mrc", support::mrc_bytes(20, 20, mask.values));
  const std::string printed =
      run_ok("asterism fsc map_half1.mrc map.mrc --mask mask.mrc -o fsc.star --plot fsc.svg");

  std::vector<double> expected = support::shell_correlations(first, second);
  expected[0] = 1;
  EXPECT_THAT(curve_in("fsc.star"), testing::Pointwise(testing::DoubleNear(1e-4), expected));
  EXPECT_THAT(printed,
              HasSubstr(fmt::format("correlation: {:.6f}", support::correlation(first, second))));
  EXPECT_THAT(support::read_file("fsc.svg"), HasSubstr("<svg"));
}

TEST_F(Fsc, RefusesMapsAndMasksThatDoNotMatch) {
  support::write_file("small.mrc", support::mrc_bytes(4, 4, std::vector<double>(64)));
  expect_refusal("asterism fsc map.mrc small.mrc", {"box of 4; expected 20"});
  expect_refusal("asterism fsc map.mrc map.mrc --mask map.mrc", {"expected values from 0 to 1"});
  expect_refusal("asterism fsc map.mrc particles1.mrcs", {"particles1.mrcs"});
  expect_refusal("asterism fsc map.mrc map_half1.mrc -o map.mrc", {"is also the input"});
}

}  // namespace
