// Simulated frames, whose true curve and noise are known.

#include "simulate/photons.hpp"
#include "support/jobs/small_frames.hpp"

namespace {

using support::read_result;
using support::run_ok;

class Powder : public testing::Test {
 protected:
  // The variance of the frames' intensities over the mean square of their errors, for all bins.
  static double scatter_over_errors(const std::string& flags) {
    run_ok(
        "asterism integrate -i p_master.h5 --poni p.poni --npt 100 --radial-range 3,18 -o out.h5 " +
        flags);
    const std::vector<double> data = read_result("data");
    const std::vector<double> errors = read_result("data_errors");
    const double frames = static_cast<double>(data.size()) / 100;
    double ratio = 0;
    for (std::size_t bin = 0; bin < 100; ++bin) {
      double sum = 0, squares = 0, variance = 0;
      for (std::size_t i = bin; i < data.size(); i += 100) {
        sum += data[i];
        squares += data[i] * data[i];
        variance += errors[i] * errors[i] / frames;
      }
      ratio += (squares - sum * sum / frames) / (frames - 1) / variance / 100;
    }
    return ratio;
  }

  support::Scratch scratch;
};

TEST_F(Powder, TheCurveIsTheTrueOne) {
  for (const char* flags : {"--bits 32", "--bits 16 --compression lz4"}) {
    run_ok(
        fmt::format("asterism simulate frames --detector Pilatus200k -n 1 --counts 500 --no-noise "
                    "-o p_master.h5 {}",
                    flags));
    run_ok(
        "asterism integrate -i p_master.h5 --poni p.poni --npt 1500 --radial-range 5,40 --split no "
        "-o out.xy");
    const auto found = support::read_columns("out.xy");
    const auto truth = support::read_columns("p_truth.xy");
    std::vector<double> expected;
    for (const double q : found[0]) {
      const double place = q / truth[0][1];
      const auto i = static_cast<std::size_t>(place);
      expected.push_back(std::lerp(truth[1].at(i), truth[1].at(i + 1), place - std::floor(place)));
    }
    EXPECT_GT(std::ranges::max(expected), 20000);
    EXPECT_LT(support::worst_error(found[1], expected), 0.01) << flags;
  }
}

// 400 frames and 100 bins fix the ratio to about 1 %.
TEST_F(Powder, ErrorBarsMatchTheScatterOfTheFrames) {
  run_ok(
      "asterism simulate frames --shape 300,300 -n 400 --counts 20 --frames-per-file 150 -o "
      "p_master.h5");
  for (const char* flags : {"--split no", "--split bbox", "--split full --polarization 0.9"})
    EXPECT_NEAR(scatter_over_errors(flags), 1, 0.035) << flags;
  EXPECT_NEAR(scatter_over_errors("--split no --error-model azimuthal"), 1, 0.05);
}

// The bins expect three counts or more. Variances within 3.5 % put sigma within 2 %.
TEST_F(Powder, ErrorBarsMatchAtAHundredthOfACount) {
  run_ok("asterism simulate frames --shape 640,640 -n 200 --counts 0.01 --bits 8 -o p_master.h5");
  for (const char* flags : {"--split no", "--split bbox", "--split full"}) {
    EXPECT_NEAR(scatter_over_errors(flags), 1, 0.035) << flags;
    EXPECT_GT(std::ranges::min(read_result("data_errors")), 0) << flags;
  }
  EXPECT_LT(scatter_over_errors("--variance-floor 1"), 0.1);
}

TEST(Photons, HavePoissonsMeanVarianceAndSkew) {
  constexpr std::size_t draws = 400003;
  for (const float mean : {0.01F, 1.0F, 9.5F, 64.0F, 65.0F, 1e6F}) {
    asterism::Random random(1, 2);
    std::vector<std::uint32_t> counts(draws);
    asterism::simulate::count_photons(std::vector(draws, mean), random, counts.data());
    std::array<double, 4> moments{};
    for (const double count : counts) {
      for (std::size_t k = 1; k < 4; ++k)
        moments[k] += std::pow((count - mean) / std::sqrt(mean), k) / draws;
    }
    const double error = 4 / std::sqrt(draws);
    EXPECT_NEAR(moments[1], 0, error) << mean;
    EXPECT_NEAR(moments[2], 1, error * std::sqrt(2 + 1 / mean)) << mean;
    EXPECT_NEAR(moments[3], 1 / std::sqrt(mean), error * (4 + 5 / std::sqrt(mean) + 1 / mean))
        << mean;
  }
}

}  // namespace
