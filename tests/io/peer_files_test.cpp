// Metadata that other programs wrote.

#include <gmock/gmock.h>

#include "asterism/error.hpp"
#include "io/images/images.hpp"
#include "io/particles/particles.hpp"
#include "io/particles/star.hpp"
#include "support/inputs/files.hpp"

namespace {

namespace io = asterism::io;
using testing::ElementsAre;
using testing::HasSubstr;

class PeerFiles : public testing::Test {
 protected:
  void SetUp() override { REQUIRE_REFERENCE_DATA(); }

  static std::string path_of(const std::string& name) {
    return support::reference_data() / "parser" / name;
  }

  static std::string refusal(const std::string& name) {
    return support::message_of<asterism::InputError>(
        [&] { io::read_particles(path_of(name), {}); });
  }

  static std::vector<int> rows_by_table(const std::string& name) {
    std::vector<int> rows;
    for (io::StarReader table(path_of(name)); table.next_table();) {
      for (rows.push_back(0); table.next_row();) ++rows.back();
    }
    return rows;
  }
};

TEST_F(PeerFiles, ParticlesAreRead) {
  for (const auto& [name, rows] :
       std::map<std::string, std::size_t>{{"relion306_images.star", 5},
                                          {"relion31.star", 5},
                                          {"relion31_six_groups.star", 139},
                                          {"relion5_zernike.star", 17},
                                          {"relion31_tabs_remarks.star", 17},
                                          {"cryosparc_3d.cs", 20}}) {
    const io::ParticleSet set = io::read_particles(path_of(name), {.ctf = true});
    EXPECT_EQ(set.images.size(), rows) << name;
    EXPECT_GT(set.optics.front().pixel_size, 0.1) << name;
    EXPECT_GT(set.images.back().defocus_u, 1000) << name;
  }
  const io::ParticleSet continuous = io::read_particles(path_of("xmipp_continuous.xmd"), {});
  EXPECT_EQ(continuous.images.size(), 10);
  EXPECT_EQ(continuous.images[1].tilt, 22.5);
}

TEST_F(PeerFiles, FilesWithoutPosesOrWithARaggedRowAreRefused) {
  EXPECT_THAT(refusal("empiar10076_no_poses.star"), HasSubstr("no rlnAngleRot column"));
  EXPECT_THAT(refusal("cryosparc_2d_only.cs"), HasSubstr("no field alignments3D/pose"));
  EXPECT_THAT(refusal("xmipp_ragged_row.xmd"),
              testing::ContainsRegex("row 1 .*one for each label"));
}

TEST_F(PeerFiles, BlocksQuotesAndEmptyLoopsAreRead) {
  EXPECT_THAT(rows_by_table("xmipp_blocks_old_labels.xmd"), ElementsAre(3, 3, 3));
  EXPECT_THAT(rows_by_table("empty_loop.star"), ElementsAre(0));
  for (const char* name : {"basic_single_quote.star", "loop_double_quote.star"}) {
    io::StarReader table(path_of(name));
    ASSERT_TRUE(table.next_table() && table.next_row());
    EXPECT_THAT((std::array{table.text(0), table.text(1), table.text(2), table.text(3)}),
                ElementsAre("noquote", "quote string", " ", ""));
  }
}

TEST_F(PeerFiles, SpiderImagesAreTheSameInBothByteOrders) {
  const auto pixels_of = [](const std::string& name) {
    const io::InputFile file(path_of(name));
    std::vector<float> pixels(9);
    io::read_image(file, io::read_layout(file, io::ImageFormat::spider), 0, pixels);
    return pixels;
  };
  EXPECT_EQ(pixels_of("single.spi"), pixels_of("single_swapped.spi"));
  EXPECT_NE(pixels_of("single.spi"), std::vector<float>(9));
}

}  // namespace
