#include "runtime/mpi/communicator.hpp"

#include <gmock/gmock.h>

namespace {

using asterism::runtime::portion_of;
using testing::ElementsAre;

TEST(NodeShare, RanksGetEvenPartsOrTakeTurns) {
  const std::vector devices = {0, 1, 2, 5, 7};
  EXPECT_THAT(portion_of(devices, {0, 2}), ElementsAre(0, 1));
  EXPECT_THAT(portion_of(devices, {1, 2}), ElementsAre(2, 5, 7));
  EXPECT_THAT(portion_of(devices, {3, 5}), ElementsAre(5));
  EXPECT_THAT(portion_of(devices, {6, 8}), ElementsAre(1));
  EXPECT_THAT(portion_of(std::vector<int>(), {1, 2}), ElementsAre());
}

}  // namespace
