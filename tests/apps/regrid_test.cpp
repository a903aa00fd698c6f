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
  write_file("setup.poni", reference::Calibration().text());
  expect_refusal(bare + "--poni setup.poni --beam 1,2", {"0.1, -0.07, 0.3", "--beam alone"});
  expect_refusal(
      "asterism simulate frames --sample object --shape 8,8 --poni setup.poni -o o_master.h5",
      {"setup.poni", "square to the beam"});
  expect_refusal(bare + "--poni setup.poni --shape 9 --center 5,0,0",
                 {"no valid pixel reaches the volume", "--center"});
}

TEST_F(BadRegridding, AnAxisOrAnArmThatIsMiswritten) {
  for (const std::string axis : {"y", "w+", "0,0,0", "1,0", "1,0,nan", "1,0,0,0"})
    expect_refusal(placed + "--beam 1,2 --axis " + axis, {"--axis is '" + axis, "x+, x-"});
  for (const std::string arm : {"30", "x:30", "x+", "x+:", "x+:1,y-:far", ","})
    expect_refusal(placed + "--beam 1,2 --arm " + arm, {"--arm is '" + arm, "y+:12.5"});
}

TEST_F(BadRegridding, ABoxThatCannotBePlaced) {
  const std::string line = placed + "--beam 17,12 ";
  for (const char* flags : {"--arm x-:30", "--center auto", "--center 0,0,1", "--voxel-size 0.02"})
    expect_refusal(line + flags, {"needs the wavelength", "--wavelength or --energy"});
  const std::string lit = line + "-w 1 ";
  expect_refusal(lit + "--voxel-size 1e-4", {"--voxel-size is 0.0001", "0.1 to 1000 pixels"});
  expect_refusal(lit + "--voxel-size 0.02 --scale 2", {"--voxel-size and --scale"});
  expect_refusal(lit + "--center 0,0,200", {"voxels along z", "8192", "--shape"});
  expect_refusal(lit + "--shape 4,9000,4", {"--shape is 4,9000,4", "8192"});
  for (const std::string flags : {"--shape 8,8", "--shape 8,0,8", "--voxel-size 1,1", "--center 1",
                                  "--center 0,0,1e9", "--center middle"})
    expect_refusal(lit + flags, {flags.substr(0, flags.find(' ')) + " is"});
}

TEST_F(BadRegridding, CorrectionsThatDoNotFitOrLeaveNothing) {
  const std::string line = command() + "-i frames.h5 --angles angles.txt ";
  support::write_tiff("turned.tif", support::random_stack(27, 37, 1, 1, 5));
  support::write_tiff("zeros.tif", support::random_stack(37, 27, 1, 1, 5, 0));
  expect_refusal(line + "--dark turned.tif", {"--dark turned.tif", "expected 27 and 37"});
  expect_refusal(line + "--flat zeros.tif", {"every pixel", "--flat"});
  write_file("monitor.txt", "1 2 3");
  expect_refusal(line + "--monitor monitor.txt", {"--monitor", "3 values", "9 frames"});
  write_file("monitor.txt", "0 0 0 0 -1 0 0 0 0");
  expect_refusal(line + "--monitor monitor.txt", {"--monitor", "at least one frame"});
  write_file("monitor.txt", "1 1 0 1 1 1 1 1 1");
  expect_refusal(line + "--monitor monitor.txt --strict", {"frame 2", "left out"});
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
