#include <cstring>

#include "io/images/tiff.hpp"
#include "support/jobs/small_scan.hpp"

namespace {

using support::read_tiff;
using support::run_ok;
using support::Stack;
using testing::ElementsAre;
using testing::HasSubstr;

class SliceFiles : public support::SmallScan {
 protected:
  static void write(const std::string& name) {
    run_ok(
        "STARPU_NCUDA=0 asterism backproject -i scan.h5 --parameter x-center --region 10.5,12,0.5 "
        "--x-region -5,5,2 --pixel-size 2e-6 -o " +
        name);
  }
};

TEST_F(SliceFiles, HoldTheSameLabelledSlicesInEveryFormat) {
  for (const char* name : {"a.tif", "a.h5", "a.mrc", "new/s%03i.tiff", "folder/"}) write(name);
  const Stack slices = read_tiff("a.tif");
  EXPECT_THAT((std::array{slices.width, slices.height, slices.pages()}), ElementsAre(5, 24, 3));
  EXPECT_THAT(support::page_names("a.tif"),
              ElementsAre("x-center=10.5", "x-center=11", "x-center=11.5"));
  const auto expect_values = [&](const std::vector<double>& values) {
    EXPECT_LT(support::relative_error({5, 24, values}, slices), 1e-6);
  };

  expect_values(support::read_dataset("a.h5", "/entry/data/data"));
  EXPECT_THAT(support::read_dataset("a.h5", "/entry/data/x_center"), ElementsAre(10.5, 11, 11.5));

  const std::string mrc = support::read_file("a.mrc");
  std::vector<float> words(mrc.size() / 4);
  std::memcpy(words.data(), mrc.data(), mrc.size());
  expect_values({words.begin() + 256, words.end()});
  EXPECT_FLOAT_EQ(words[10], 5 * 2 * 2e4);
  EXPECT_EQ(words[20], *std::max_element(words.begin() + 256, words.end()));
  EXPECT_THAT(mrc.substr(224, 800), HasSubstr("x-center from 10.5 to 11.5"));

  EXPECT_THAT(support::files_in("new"), ElementsAre("s000.tiff", "s001.tiff", "s002.tiff"));
  EXPECT_THAT(support::page_names("folder/slice-00002.tif"), ElementsAre("x-center=11.5"));
  EXPECT_LT(support::relative_error(read_tiff("new/s001.tiff"), support::pages_of(slices, 1, 1)),
            1e-6);
  EXPECT_THAT(support::read_file("a.tif"),
              testing::AllOf(HasSubstr("Asterism 0."), HasSubstr("filter ramp")));
}

TEST_F(SliceFiles, MayOutnumberTheDescriptors) {
  run_ok(
      "ulimit -n 100; STARPU_NCUDA=0 asterism backproject -i scan.h5 --center 12 --region "
      "-9,9,0.05 -o many/");
  EXPECT_EQ(support::files_in("many").size(), 360);
}

TEST_F(SliceFiles, AreBigTiffAbove4Gb) {
  asterism::io::StackHeader header{
      .width = 16384, .height = 16384, .parameter = "z", .values = {0, 1, 2, 3, 4}};
  EXPECT_EQ(format_tiff_header(header, 0, 3)[2], 42);
  const std::string directories = format_tiff_header(header, 0, 5);
  EXPECT_EQ(directories[2], 43);
  // The pixels are a hole in the file.
  support::write_file("big.tif", directories);
  support::fs::resize_file("big.tif", directories.size() + 5 * header.slice_bytes());
  EXPECT_THAT(support::page_names("big.tif"), ElementsAre("z=0", "z=1", "z=2", "z=3", "z=4"));
  EXPECT_THAT(support::run("asterism backproject -i big.tif --line-integrals --center 9 --x-region "
                           "0,1 --y-region 0,1 --z 0.5 -o out.tif")
                  .err,
              HasSubstr("5 views of 16384 x 16384"));
  EXPECT_THAT(read_tiff("out.tif").values, ElementsAre(0));
}

}  // namespace
