#include "scan/angles.hpp"

#include <numbers>

#include "support/small_scan.hpp"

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

}  // namespace
