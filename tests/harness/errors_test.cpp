// The measures that every other test trusts.

#include "support/errors.hpp"

#include <gtest/gtest.h>

namespace {

using support::relative_error;
using Values = std::vector<double>;

TEST(ErrorMeasures, AreTheNormOfTheDifferenceOverThatOfTheExpected) {
  EXPECT_DOUBLE_EQ(relative_error(Values{3, 5}, Values{3, 4}), 0.2);
  EXPECT_DOUBLE_EQ(support::worst_error({3, 5}, {3, 4}), 0.25);
}

TEST(ErrorMeasures, AreInfiniteForOneNanOnEitherSide) {
  const Values ones(1000, 1);
  Values spoilt = ones;
  spoilt[500] = NAN;
  for (const auto& [a, b] : {std::pair(ones, spoilt), {spoilt, ones}, {spoilt, spoilt}}) {
    EXPECT_EQ(relative_error(a, b), HUGE_VAL);
    EXPECT_EQ(support::worst_error(a, b), HUGE_VAL);
  }
}

TEST(ErrorMeasures, AreInfiniteIfSizesDifferOrNothingIsCompared) {
  EXPECT_EQ(relative_error(Values{1, 1}, Values{1}), HUGE_VAL);
  EXPECT_EQ(relative_error(Values{}, Values{}), HUGE_VAL);
  EXPECT_EQ(relative_error(Values{1}, Values{1}, {false}), HUGE_VAL);
}

TEST(ErrorMeasures, PassOverOnlyWhatTheMaskLeavesOut) {
  const Values found = {3, NAN, 5};
  EXPECT_DOUBLE_EQ(relative_error(found, Values{3, 9, 4}, {true, false, true}), 0.2);
  EXPECT_EQ(relative_error(found, Values{3, 9, 4}, {true, true, false}), HUGE_VAL);
}

}  // namespace
