#include <gmock/gmock.h>

#include <numeric>

#include "asterism/error.hpp"
#include "io/images/map.hpp"
#include "support/inputs/files.hpp"
#include "support/process.hpp"

namespace {

TEST(MapSides, AMapThatIsNoCubeComesBackWhole) {
  namespace io = asterism::io;
  const support::Scratch scratch;
  const io::Map map({5, 3, 2}, 1.5);
  std::iota(map.values().begin(), map.values().end(), 0.0F);
  asterism::OutputFile file("slab.mrc");
  write_map(file, io::ImageFormat::mrc, map, "");
  file.commit();

  const io::Map back = io::read_map("slab.mrc", io::MapShape::any);
  EXPECT_THAT(back.sides(), testing::ElementsAre(5, 3, 2));
  EXPECT_TRUE(std::ranges::equal(back.values(), map.values()));
  EXPECT_EQ(back.row(1, 2)[4], 29);
  EXPECT_THROW(io::read_map("slab.mrc"), asterism::InputError);
}

}  // namespace
