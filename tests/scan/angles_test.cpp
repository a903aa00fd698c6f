#include "scan/angles.hpp"

#include <numbers>

#include "support/jobs/small_scan.hpp"

namespace {

using asterism::scan::Coverage;
using testing::Each;
using testing::FloatNear;

constexpr float pi = std::numbers::pi_v<float>;

TEST(Coverage, CountsBothEndsOfAHalfTurnByHalf) {
  EXPECT_THAT(Coverage({0, 60, 120, 180}, 180).weights,
              testing::Pointwise(FloatNear(1e-6F), {pi / 6, pi / 3, pi / 3, pi / 6}));
}

TEST(Coverage, WeighsRepeatedTurnsEqually) {
  for (const double turns : {360, -540}) {
    const Coverage coverage(support::even_angles(300, turns), 180);
    EXPECT_THAT(coverage.weights, Each(FloatNear(pi / 300, 1e-7F)));
    EXPECT_EQ(coverage.missing, 0);
  }
}

TEST(Coverage, DoesNotPileAMissingWedgeOnItsNeighbours) {
  const Coverage coverage(support::even_angles(120, 120), 180);
  EXPECT_THAT(coverage.weights, Each(FloatNear(pi / 120, 1e-7F)));
  EXPECT_NEAR(coverage.missing, 60, 1e-9);
}

TEST(Coverage, SharesAStopAmongItsJitteredExposures) {
  for (const double jitter : {0.002, 0.05}) {
    std::vector<double> angles = support::even_angles(720, 180);
    for (double& angle : angles) angle = std::floor(angle) + jitter * std::sin(16 * angle * angle);
    const Coverage coverage(angles, 180);
    EXPECT_THAT(coverage.weights, Each(FloatNear(pi / 720, 0.05F * pi / 720))) << jitter;
    EXPECT_EQ(coverage.missing, 0);
  }
}

TEST(Coverage, KeepsTheStepsOfADenseSector) {
  std::vector<double> angles = support::even_angles(180, 180);
  for (int i = 1; i < 100; ++i) angles.push_back(40 + 0.1 * i + 0.03);
  const Coverage coverage(angles, 180);
  EXPECT_NEAR(coverage.weights[100], pi / 180, 1e-7);
  EXPECT_NEAR(coverage.weights[184], pi / 1800, 1e-7);
}

}  // namespace
