#include "cryo/point_group.hpp"

#include <gmock/gmock.h>

#include "asterism/error.hpp"
#include "support/inputs/files.hpp"

namespace {

using asterism::cryo::point_group;
using testing::HasSubstr;

TEST(PointGroup, HasItsOrder) {
  for (const auto& [name, order] : std::map<std::string, std::size_t>{{"c1", 1},
                                                                      {"C7", 7},
                                                                      {"c360", 360},
                                                                      {"d1", 2},
                                                                      {"D17", 34},
                                                                      {"T", 12},
                                                                      {"o", 24},
                                                                      {"I", 60},
                                                                      {"i1", 60},
                                                                      {"i2", 60},
                                                                      {"I3", 60},
                                                                      {"i4", 60}}) {
    EXPECT_EQ(point_group(name).size(), order) << name;
  }
}

TEST(PointGroup, ComesFromAFileWithRoundedAxes) {
  const support::Scratch scratch;
  const auto order_of = [](const std::string& text) {
    support::write_file("axes", text);
    return point_group("axes").size();
  };
  EXPECT_EQ(order_of("rot_axis 3 0 0 1\nrot_axis 2 0 0.816496 0.577350\n"), 12);
  EXPECT_EQ(order_of("rot_axis 4 0 0 1\nmirror_plane 0 0 1\n"), 8);
  EXPECT_THAT(support::message_of<asterism::InputError>(
                  [&] { order_of("rot_axis 5 0 0 1\nrot_axis 4 1 0 0\n"); }),
              HasSubstr("do not close"));
  EXPECT_THAT(support::message_of<asterism::InputError>([&] { order_of("rot_axis 5 0 0 0\n"); }),
              HasSubstr("line 1"));
}

}  // namespace
