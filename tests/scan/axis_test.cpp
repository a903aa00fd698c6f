// The centre, the roll, and the field of view.

#include "support/inputs/ball_scan.hpp"

namespace {

using support::even_angles;
using support::relative_error;
using support::Stack;
using support::write_tiff;
using testing::HasSubstr;

class ScanAxis : public support::ScanRuns {
 protected:
  /// Returns the flags that name the scan.
  std::string write(double noise = 0) const {
    write_tiff("views.tif", support::with_noise(scan.line_integrals(), noise + 1e-9));
    support::write_angles("angles.txt", scan.angles);
    return " -i views.tif --line-integrals --angles angles.txt ";
  }

  /// Smooth blobs on frames of 40 x 44, whose origin is at 21, 22.
  static std::string write_rolled(double degrees) {
    const double cosine = std::cos(degrees * std::numbers::pi / 180);
    const double sine = std::sin(degrees * std::numbers::pi / 180);
    write_tiff("views.tif", support::make_stack(40, 44, 24, [&](int view, int row, int column) {
                 const double a = (column - 20.5) * cosine + (row - 21.5) * sine;
                 const double b = (row - 21.5) * cosine - (column - 20.5) * sine;
                 const double phi = view * std::numbers::pi / 24;
                 const double first = a - 7 * std::cos(phi) - 3 * std::sin(phi);
                 const double second = a + 6 * std::cos(phi) - 5 * std::sin(phi);
                 return std::exp(-(first * first + (b - 4) * (b - 4)) / 12) +
                        std::exp(-(second * second + (b + 5) * (b + 5)) / 8);
               }));
    return " -i views.tif --line-integrals --overall-angle 180 ";
  }

  support::BallScan scan;
};

TEST_F(ScanAxis, OfAShortScanIsRightOrRefused) {
  scan.balls = {{5, 15, 11, 0.04}, {7, 18, 3, 0.04}, {1, 11, 2, 0.08}};
  for (const double range : {166, 175}) {
    scan.angles = even_angles(100, range);
    slices("sart" + write());
    EXPECT_NEAR(printed("centre"), 33.3, 0.1);
  }
  // A sample that leaves the detector has no centre of mass to go by.
  scan.balls.push_back({10, 20, 40, 0.01});
  scan.angles = even_angles(100, 150);
  expect_refused("sart" + write(0.01),
                 {"span 148.5 degrees", "give --center", "--parameter x-center"});
}

TEST_F(ScanAxis, IsFoundInNoiseAndFromFewViewsButNotInAir) {
  for (const auto& [views, range, noise] :
       {std::tuple(180, 180, 0.03), {180, 360, 0.15}, {20, 180, 0}, {15, 360, 0}}) {
    scan.angles = even_angles(views, range);
    clean_slices("backproject" + write(noise));
    EXPECT_NEAR(printed("centre"), 33.3, 0.3) << views << ' ' << range;
  }
  scan.balls.clear();
  expect_refused("backproject" + write(0.1), {"do not show the axis", "give --center"});
}

TEST_F(ScanAxis, OfAFanIsFoundFromAWholeTurn) {
  scan.source = 90;
  const std::string fan = "sart --geometry fanflat --source-origin 90 --origin-detector 0";
  scan.angles = even_angles(90, 360);
  clean_slices(fan + write(0.01));
  EXPECT_NEAR(printed("centre"), 33.3, 0.1);
  scan.angles = even_angles(30, 360);
  scan.angles.resize(28);
  clean_slices(fan + write(0.01));
  EXPECT_NEAR(printed("centre"), 33.3, 0.3);
}

TEST_F(ScanAxis, OfAShortFanIsFoundWhereTheViewsShowIt) {
  scan.source = 90;
  const std::string fan = "sart --geometry fanflat --source-origin 90 --origin-detector 0";
  scan.angles = even_angles(90, 220);
  clean_slices(fan + write(0.01));
  EXPECT_NEAR(printed("centre"), 33.3, 0.2);
  support::write_angles("angles.txt", scan.angles, -1);
  expect_refused(fan + " -i views.tif --line-integrals --angles angles.txt",
                 {"turned the other way", "negate --angles"});

  scan.centre = 32;
  const Stack found = clean_slices(fan + write(0.01));
  EXPECT_EQ(relative_error(found, slices(fan + write(0.01) + "--center 32")), 0);
}

TEST_F(ScanAxis, OfAFanUnderHalfATurnIsRightOrRefused) {
  scan.source = 90;
  scan.centre = 35.4;
  const std::string fan = " --geometry fanflat --source-origin 90 --origin-detector 0";
  for (const auto& [views, range] : {std::pair(60, 120), {150, 150}, {20, 200}}) {
    scan.angles = even_angles(views, range);
    for (const std::string command : {"sart", "solve --iterations 1"}) {
      slices(command + fan + write(0.002));
      EXPECT_NEAR(printed("centre"), 35.4, 0.1) << range;
    }
  }
  scan.balls = {{8, -6, 12, 0.04}, {14, -3, 3, 0.08}};
  scan.angles = even_angles(60, 130);
  const std::string input = write();
  support::write_angles("angles.txt", scan.angles, -1);
  expect_refused("sart" + fan + input, {"turned the other way"});
  scan.angles = even_angles(30, 30);
  expect_refused("sart" + fan + write(), {"too few to find the axis", "give --center"});
  scan.balls.push_back({10, 20, 40, 0.01});
  scan.angles = even_angles(60, 120);
  expect_refused("sart" + fan + write(), {"span 118 degrees", "give --center"});
  slices("sart --center 35.4" + fan + write());
}

TEST_F(ScanAxis, NearAnEdgeMakesAHalfAcquisitionIfTheSampleIsCutThere) {
  scan.angles = even_angles(180, 360);
  scan.balls[0].radius = 45;
  for (const double centre : {15.2, 57.0}) {
    scan.centre = centre;
    for (const std::string command : {"backproject", "sart"}) {
      const Stack found = clean_slices(command + write());
      EXPECT_EQ(found.width, centre < 32 ? 98 : 114);
      EXPECT_NEAR(found(0, found.height / 2, found.width / 2 + 36), 0.02, 0.001);
    }
  }
  EXPECT_EQ(slices("backproject --no-half-acquisition" + write()).width, 64);
  EXPECT_THAT(last.err, HasSubstr("--half-acquisition would widen"));
  scan.centre = 24;
  scan.balls[0].radius = 20;
  EXPECT_EQ(clean_slices("backproject" + write()).width, 64);
}

TEST_F(ScanAxis, ASampleWiderThanTheDetectorOrTheGridIsWarnedOf) {
  slices("sart --center 33.3 --size 24 --sweeps 3" + write());
  EXPECT_THAT(last.err, testing::AllOf(HasSubstr("has stopped falling"), HasSubstr("--size")));
  clean_slices("sart --center 33.3 --sweeps 4" + write(0.2));
  scan.balls[0].radius = 50;
  slices("backproject --center 33.3" + write());
  EXPECT_THAT(last.err, HasSubstr("warning: the sample is wider than the detector"));
  slices("sart --center 33.3" + write());
  EXPECT_THAT(last.err, HasSubstr("a --size that holds all of it"));
  clean_slices("sart --center 33.3 --size 104" + write());
}

TEST_F(ScanAxis, MayHaveAnyRoll) {
  const std::string region =
      "backproject --center 21,22 --region -7.5,8 --x-region -14,14 --y-region -14,14";
  const Stack upright = clean_slices(region + write_rolled(0));
  for (const double roll : {1, 12, -44, 85, -120, 180}) {
    EXPECT_LT(relative_error(
                  clean_slices(region + write_rolled(roll) + fmt::format("--roll-angle {}", roll)),
                  upright),
              0.02)
        << roll;
  }
  const std::string sart = "sart --center 21,22 --rows 14,30";
  const Stack iterated = slices(sart + write_rolled(0));
  EXPECT_LT(relative_error(slices(sart + write_rolled(30) + "--roll-angle 30"), iterated), 0.02);
}

TEST_F(ScanAxis, AtARightAngleIsExact) {
  const Stack views = support::random_stack(24, 10, 12, 0, 9);
  write_tiff("upright.tif", views);
  write_tiff("plus.tif", support::make_stack(10, 24, 12, [&](int view, int row, int column) {
               return views(view, 9 - column, row);
             }));
  write_tiff("minus.tif", support::make_stack(10, 24, 12, [&](int view, int row, int column) {
               return views(view, column, 23 - row);
             }));
  for (const std::string command : {"backproject", "sart"}) {
    const std::string line = command + " --line-integrals --overall-angle 180 -i ";
    const Stack right = slices(line + "upright.tif --center 11.25");
    for (const char* flags :
         {"plus.tif --roll-angle 90 --center 5,11.25", "plus.tif --roll-angle 90 --center 11.25",
          "minus.tif --roll-angle -90 --center 5,12.75"})
      EXPECT_LT(relative_error(slices(line + flags), right), 1e-6) << flags;
  }
}

TEST_F(ScanAxis, ThatLeansIsMeasured) {
  clean_slices("backproject --z 0" + write_rolled(0));
  for (const double roll : {-2.5, 20.0}) {
    slices("backproject --z 0 --roll-angle 0" + write_rolled(roll));
    EXPECT_THAT(last.err, HasSubstr("give --roll-angle auto"));
    for (const std::string command : {"backproject --z 0", "sart --rows 26"}) {
      clean_slices(command +
                   " -i views.tif --line-integrals --overall-angle 180 --roll-angle auto");
      EXPECT_NEAR(printed("roll"), roll, 0.3);
      EXPECT_NEAR(printed("centre"), 21, 0.15);
    }
  }
  expect_refused("backproject --roll-angle auto" + write(), {"finds no line"});
}

TEST_F(ScanAxis, ThatLeansClearlyIsSetUprightUnasked) {
  for (const std::string command : {"backproject --z 4", "sart --rows 26", "solve --z 4"}) {
    const Stack asked = clean_slices(command + write_rolled(8) + "--roll-angle auto");
    EXPECT_EQ(relative_error(clean_slices(command + write_rolled(8)), asked), 0);
    EXPECT_NEAR(printed("roll"), 8, 0.3);
  }
  slices("backproject --z 4" + write_rolled(2.5));
  EXPECT_THAT(last.err, testing::AllOf(HasSubstr("give --roll-angle auto"), HasSubstr("roll 0;")));
}

TEST_F(ScanAxis, AFansMagnificationEntersPaganinsFilter) {
  write_tiff("views.tif", support::filled(96, 2, 12, 0.5));
  const std::string line =
      "sart -i views.tif --transmission --overall-angle 360 --center 48 --delta-beta 500 --energy "
      "20 --distance 0.1 --pixel-size 10e-6 ";
  slices(line);
  EXPECT_THAT(last.err, HasSubstr("over 1.57 pixels"));
  slices(line + "--geometry fanflat --source-origin 200 --origin-detector 800 --voxel-size 0.2");
  EXPECT_THAT(last.err, HasSubstr("over 3.51 pixels"));
}

}  // namespace
