// Each of these must end with one line that says what is wrong, and leave every file as it was.

#include "reference/integration.hpp"
#include "support/jobs/small_series.hpp"

namespace {

using support::expect_refusal;
using support::write_file;

class BadRegridding : public support::SmallSeries {
 protected:
  BadRegridding() { write_file("out.cxi", "an earlier result"); }

  const std::string bare = "asterism regrid -i frames.h5 --angles angles.txt -o out.cxi ";
  const std::string placed = bare + "--distance 0.011 --pixel-size 55e-6 ";
};

TEST_F(BadRegridding, AnglesThatDoNotFitTheFrames) {
  write_file("angles.txt", "1\n2\n3\n");
  expect_refusal(command() + "-i frames.h5 --angles angles.txt", {"has 3 values", "9 frames"});
  expect_refusal(command() + "-i frames.h5", {"no motor ths", "--angles"});
  expect_refusal(command() + "-i frames.h5 --angles omega", {"omega", "neither a file nor a key"});
  write_file("angles.txt", "5\n5\n5\n5\n5\n5\n5\n5\n5\n");
  expect_refusal(command() + "-i frames.h5 --angles angles.txt", {"no step", "--angle-step"});
}

TEST_F(BadRegridding, AMaskOfTheWrongShape) {
  support::write_tiff("mask.tif", support::random_stack(27, 37, 1, 0, 1));
  expect_refusal(command() + "-i frames.h5 --angles angles.txt --mask mask.tif",
                 {"37 rows and 27 columns", "expected 27 and 37"});
}

TEST_F(BadRegridding, GeometryThatIsMissingOrCannotBeUsed) {
  expect_refusal(bare + "--beam 1,2", {"--distance", "--poni"});
  expect_refusal(bare + "--distance 1", {"--beam", "--poni"});
  expect_refusal(bare + "--beam 1,2 --distance 3.3 --pixel-size 55", {"--pixel-size 55", "metres"});
  expect_refusal(placed + "--beam 1,900 --shape 32", {"no valid pixel reaches the volume"});
  reference::Calibration calibration;
  write_file("setup.poni", calibration.text());
  expect_refusal(bare + "--poni setup.poni", {"square"});
  calibration.pixel2 = calibration.pixel1;
  write_file("setup.poni", calibration.text());
  expect_refusal(bare + "--poni setup.poni", {"0.1, -0.07, 0.3", "untilted"});
}

TEST_F(BadRegridding, AVolumeThatCannotFit) {
  expect_refusal(placed + "--beam 1,2 --shape 100000", {"--shape 100000 needs 3725290.3 GiB"});
  expect_refusal("STARPU_LIMIT_CPU_MEM=1 " + placed + "--beam 1,2 --shape 400",
                 {"400 x 400 x 400", "needs", "STARPU_LIMIT_CPU_MEM is 1 MiB"});
  expect_refusal(
      placed + "--beam 1,2 --shape 4 --scale 100 --oversampling-img 64 --oversampling-rot 1024",
      {"more than its count can hold"});
}

TEST_F(BadRegridding, ADamagedChunk) {
  std::vector<std::string> chunks = support::compress_frames(frames, {});
  chunks[5].replace(16, 3, "\x0f\xff\xff");
  support::write_chunks("frames.h5", frames, {}, chunks);
  expect_refusal(command() + "-i frames.h5 --angles angles.txt",
                 {"frame 5 of frames.h5", "damaged"});
}

TEST_F(BadRegridding, ValuesOutOfRangeOrWithoutEffect) {
  for (const std::string flags :
       {"--shape 0", "--scale 0", "--oversampling-img 0", "--oversampling-rot 2000",
        "--angle-step nan", "--maxi 0", "--scan dscan", "--device 0 0", "--empty inf",
        "--wavelength -1"}) {
    expect_refusal(placed + "--beam 1,2 " + flags, {flags.substr(0, flags.find(' '))});
  }
  expect_refusal("asterism regrid -i frames.h5 --angle-step 1 -o out.tif" + method.flags(),
                 {"out.tif", ".cxi"});
  expect_refusal("asterism regrid -i frames.h5 --angle-step 1 -o frames.h5" + method.flags(),
                 {"also the input"});
}

}  // namespace
