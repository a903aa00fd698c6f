// Nikon scans, made by the conventions that docs/guide/cone.md states.

#include "io/beamline/xtekct.hpp"
#include "support/inputs/cone_scan.hpp"

namespace {

using reference::Rays;
using support::error_inside;
using support::Stack;
using testing::HasSubstr;

class NikonScans : public support::ScanRuns {
 protected:
  /// A pixel at the axis is 0.02 mm. `more` has further keys, or other values for these.
  void write(const std::string& more = "", double object_offset = 0, double detector_offset = 0,
             double roll_degrees = 0) const {
    const double along = 0.2 * std::cos(roll_degrees * std::numbers::pi / 180);
    const double across = 0.2 * std::sin(roll_degrees * std::numbers::pi / 180);
    std::vector<double> angles = support::even_angles(120, 360);
    for (double& angle : angles) angle += 25 - 180;
    const Rays rays = Rays::circle(Rays::Shape::cone, 64, 24,
                                   {{{object_offset, -4, 0},
                                     {object_offset - detector_offset, 36, 0},
                                     {-along, 0, across},
                                     {-across, 0, -along}}},
                                   angles);
    Stack counts = project_spheres(support::chiral_spheres(0.02), rays);
    for (double& value : counts.values) value = std::round(60000 * std::exp(-value));
    support::fs::create_directories("my scan [1]");
    for (int view = 0; view < counts.pages(); ++view)
      support::write_tiff(fmt::format("my scan [1]/tooth_{:04}.tif", view + 1),
                          support::pages_of(counts, view, 1), {.bits = 16});
    support::write_file(
        "my scan [1]/tooth.xtekct",
        fmt::format("[XTekCT]\r\nName=tooth\r\nInputSeparator=_\r\nInputFolderName=D:\\Pr\xfc"
                    "fung\\tooth\r\n"
                    "srctoobject = 4 "
                    "\r\nSrcToDetector=40,0\r\nDetectorPixelsX=64\r\nDetectorPixelsY="
                    "24\r\nDetectorPixelSizeX=0.2\r\n"
                    "DetectorPixelSizeY=0.2\r\nWhiteLevel=60000\r\nProjections=120\r\nInitialAngle="
                    "25\r\nAngularStep=3\r\n"
                    "ObjectOffsetX={}\r\nDetectorOffsetX={}\r\n{}[Xrays]\r\nName="
                    "other\r\nProjections=1\r\n",
                    object_offset, detector_offset, more));
  }

  static Stack truth_for(const Stack& found) {
    return reference::sample_spheres(
        support::chiral_spheres(0.02),
        {{found.width, found.height, found.pages()}, {0.02, 0.02, 0.02}});
  }

  const std::string input = " -i 'my scan [1]/tooth.xtekct' ";
};

TEST_F(NikonScans, GiveTheSampleInMillimetresWithItsHand) {
  write("", 0.03, 0.1);
  const Stack found = clean_slices("backproject" + input);
  EXPECT_THAT(last.err, HasSubstr("states the centre at x = 33"));
  EXPECT_NEAR(printed("centre"), 33, 0.1);
  EXPECT_NEAR(support::density_of(found, truth_for(found)), 1, 0.005);
  EXPECT_LT(error_inside(found, truth_for(found)), 0.06);
  expect_refused("backproject --reverse-rotation" + input, {"leave out --reverse-rotation"});
  std::string listed = "Projections\tFrames\r\n120\t1\r\nProjection\tAngle(deg)\tTime(s)\r\n";
  for (int view = 0; view < 120; ++view)
    listed += fmt::format("{}\t{}\t{}\r\n", view + 1, 25 + 3 * view, view / 2.0);
  support::write_file("_ctdata.txt", listed);
  EXPECT_LT(support::relative_error(slices("backproject --angles _ctdata.txt" + input), found),
            1e-5);
  EXPECT_LT(error_inside(slices("backproject --roll-angle auto" + input), truth_for(found)), 0.06);
  EXPECT_LT(error_inside(clean_slices("solve --iterations 4" + input), truth_for(found)), 0.06);
}

TEST_F(NikonScans, CountEveryRollFromTheDetectorsUsualPosition) {
  write("", 0, 0, 3);
  const Stack found = slices("backproject --roll-angle auto" + input);
  // The opposite roll leaves 0.06.
  EXPECT_LT(error_inside(found, truth_for(found)), 0.05);
  const double roll = printed("roll");
  EXPECT_NEAR(roll, 3, 0.2);
  EXPECT_THAT(last.err, HasSubstr(fmt::format("found a roll of {} degrees", roll)));
  const std::string given = fmt::format(" --roll-angle {}{}", roll, input);
  EXPECT_LT(support::relative_error(slices("backproject" + given), found), 1e-5);
  EXPECT_LT(error_inside(slices("solve" + given), truth_for(found)), 0.05);

  const Stack slice = slices("backproject --z 0.05" + given);
  const Stack sweep =
      slices(fmt::format("backproject --z 0.05 --parameter roll-angle --region {},{},1{}", roll - 1,
                         roll + 1.5, input));
  EXPECT_LT(support::relative_error(support::pages_of(sweep, 1, 1), slice), 1e-5);

  write(fmt::format("ObjectRoll={}\n", -roll), 0, 0, 3);
  EXPECT_LT(support::relative_error(slices("backproject" + input), found), 1e-5);
}

TEST_F(NikonScans, YieldToGivenAnglesEvenIfThoseAreTheDefaults) {
  write();
  const Stack upright = slices("backproject" + input);
  const Stack solved = slices("solve --iterations 1 --center 32" + input);
  const std::string given = " --roll-angle 0 --lamino-angle 90" + input;
  write("ObjectRoll=3\nObjectTilt=4\n");
  EXPECT_LT(support::relative_error(slices("backproject" + given), upright), 1e-5);
  EXPECT_LT(support::relative_error(slices("solve --iterations 1 --center 32" + given), solved),
            1e-5);
  EXPECT_GT(
      support::relative_error(slices("backproject --center 32 --roll-angle 0" + input), upright),
      0.02);
}

TEST_F(NikonScans, YieldToAParallelBeamWithThePixelsAtTheAxis) {
  write();
  const Stack found = slices("backproject --geometry parallel" + input);
  EXPECT_THAT(last.err, HasSubstr("parallel, detector pixels of 0.02,"));
  EXPECT_NEAR(support::density_of(found, truth_for(found)), 1, 0.05);
}

TEST_F(NikonScans, AreRefusedIfTheirListHasOtherSteps) {
  write();
  const auto write_list = [](double step, double jump) {
    std::string text = "Proj\tAngle(deg)\n";
    for (int view = 0; view < 120; ++view)
      text += fmt::format("{}:\t{}\n", view + 1,
                          std::fmod(385.01 + step * view + (view < 60 ? 0 : jump), 360));
    support::write_file("my scan [1]/tooth.ang", text);
  };
  const Stack right = slices("backproject" + input);
  for (const double step : {3, -3}) {
    write_list(step, 0.2);
    EXPECT_LT(support::relative_error(clean_slices("backproject" + input), right), 1e-6);
  }
  write_list(3, 9);
  expect_refused("backproject" + input,
                 {"tooth.ang lists angles that are not 3 degrees apart", "--overall-angle 360"});
  slices("backproject --overall-angle 360" + input);
}

TEST_F(NikonScans, HaveTheStatedVolumeAndTheCentreThatTheViewsShow) {
  write(
      "VoxelsX=56\nVoxelsY=56\nVoxelsZ=20\nVoxelSizeX=0.02\nVoxelSizeY=0.02\nVoxelSizeZ=0."
      "02\nDetectorOffsetX=0\n",
      0, 0.3);
  const Stack found = slices("backproject" + input);
  EXPECT_THAT(last.err, HasSubstr("states the centre at x = 32\n"));
  EXPECT_NEAR(printed("centre"), 30.5, 0.1);
  ASSERT_EQ(found.values.size(), 56 * 56 * 20);
  EXPECT_LT(error_inside(found, truth_for(found)), 0.06);
  write(
      "VoxelsX=9\nVoxelsY=9\nVoxelsZ=9\nVoxelSizeX=0.02\nVoxelSizeY=0.02\nVoxelSizeZ=0.02\nOffsetX="
      "0.3\n");
  EXPECT_EQ(slices("backproject" + input).width, 64);
}

TEST_F(NikonScans, ThatCannotBeUsedAsTheyAreSayWhy) {
  write("CoefX2=0.25\n");
  expect_refused("backproject --strict" + input, {"CoefX2=0.25", "not applied"});
  expect_refused("sart" + input, {"describes a cone-beam scan, which backproject and solve take"});
  for (const auto& [key, words] : std::map<std::string, std::string>{
           {"DetectorPixelsX=60", "has 64 x 24 pixels; expected the 60 x 24"},
           {"Name=bone", "names the images bone_0001.tif"},
           {"SrcToObject=", "lacks SrcToObject"},
           {"SrcToDetector=far", "SrcToDetector=far; expected a number"},
           {"Projections=50", "are not numbered as the 50 projections"},
           {"Units=inch", "Units=inch; expected mm"}}) {
    write(key + '\n');
    expect_refused("backproject" + input, {words});
  }
}

TEST(NikonSettings, OfARealScanAreRead) {
  REQUIRE_REFERENCE_DATA();
  const asterism::io::NikonSettings file =
      asterism::io::read_xtekct(support::reference_data("tomography") / "nikon/axitom.xtekct");
  EXPECT_EQ(file.name, "sample");
  EXPECT_EQ(file.projections, 3142);
  EXPECT_DOUBLE_EQ(file.source_detector, 1127.464);
  EXPECT_NEAR(file.volume.value().voxel_size[0], 0.2 * file.source_object / file.source_detector,
              1e-9);
  EXPECT_EQ(file.corrections, "");
}

}  // namespace
