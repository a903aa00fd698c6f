// FDK, on spheres whose line integrals are known exactly.

#include "support/each_device.hpp"
#include "support/inputs/cone_scan.hpp"

namespace {

using reference::Rays;
using support::ConeScan;
using support::error_inside;
using support::even_angles;
using support::relative_error;
using support::Stack;
using testing::HasSubstr;

class Cones : public support::FixtureOnEachDevice<support::ScanRuns> {
 protected:
  /// What the spheres' sharp edges leave. A mirror image has three times as much.
  static constexpr double tolerance = 0.06;

  void expect_truth(const ConeScan& scan, const Stack& found) {
    const Stack truth = scan.truth_for(found);
    EXPECT_NEAR(support::density_of(found, truth), 1, 0.005);
    EXPECT_LT(error_inside(found, truth), tolerance);
  }
};

TEST_P(Cones, WholeTurnsShortScansAndOffsetDetectorsAreRecognisedAndGiveTheDensity) {
  const std::vector<std::pair<ConeScan, std::string>> scans = {
      {{.centre = 33.3}, "the views are a whole turn\n"},
      {{.angles = even_angles(180, -360), .source_origin = 3, .origin_detector = 12, .pixel = 0.1},
       "the views are a whole turn\n"},
      {{.shape = Rays::Shape::fan, .rows = 16}, "the views are a whole turn\n"},
      {{.angles = even_angles(105, 210), .centre = 31.2},
       "a short scan of 208 degrees, with Parker's weights"},
      {{.angles = even_angles(135, -270)}, "a short scan of 268 degrees, with Parker's weights"},
      {{.columns = 42, .centre = 10}, "an offset detector, with Wang's weights"},
      {{.columns = 42, .centre = 32.4}, "an offset detector, with Wang's weights"}};
  for (const auto& [scan, words] : scans) {
    SCOPED_TRACE(words + scan.beam_flags() + std::to_string(scan.centre));
    const Stack found = clean_slices("backproject" + scan.write());
    EXPECT_THAT(last.err, HasSubstr(words));
    EXPECT_NEAR(printed("centre"), scan.centre, 0.15);
    EXPECT_NEAR(found.width, 64, 1);
    EXPECT_EQ(found.pages(), scan.rows);
    expect_truth(scan, found);
  }
}

TEST_P(Cones, KeepTheirHand) {
  const ConeScan scan;
  const std::string line = "backproject" + scan.write();
  const Stack found = slices(line);
  const Stack truth = scan.truth_for(found);
  for (const int axis : {0, 1, 2}) {
    const Stack mirrored = support::make_stack(64, 64, 24, [&](int z, int y, int x) {
      return truth(axis == 2 ? 23 - z : z, axis == 1 ? 63 - y : y, axis == 0 ? 63 - x : x);
    });
    EXPECT_GT(error_inside(found, mirrored), 2 * tolerance) << axis;
  }
  support::write_angles("angles.txt", scan.angles, -1);
  expect_refused(line, {"only if the sample turned the other way; give --reverse-rotation"});
  EXPECT_LT(relative_error(slices(line + "--reverse-rotation"), found), 1e-5);
}

TEST_P(Cones, VectorsGiveWhatTheirCircleGives) {
  for (const ConeScan& scan : {ConeScan{.centre = 33},
                               {.angles = even_angles(120, -210)},
                               {.columns = 42, .centre = 10}}) {
    const Stack expected =
        slices(fmt::format("backproject {} --center {}", scan.write(), scan.centre));
    support::write_vectors("vectors.txt", scan.rays());
    const std::string line =
        "backproject -i scan.tif --line-integrals --geometry cone_vec --vectors vectors.txt";
    EXPECT_LT(relative_error(clean_slices(line), expected), 1e-4);
    EXPECT_EQ(last.out, "");
  }
}

TEST_P(Cones, ADetectorThatLeansOrIsUpsideDownGivesTheDensity) {
  const ConeScan scan;
  for (const reference::ViewVectors& first : std::vector<reference::ViewVectors>{
           {{{0, -150, 0}, {0, 75, 0}, {-1.5, 0, 0}, {0, 0, -1.5}}},
           {{{4, -150, 0}, {-2, 75, 0}, {1.49, 0.17, 0}, {0, 0, 1.5}}},
           {{{0, -150, 0}, {0, 75, 0}, {1.5, 0, 0.04}, {-0.04, 0.1, 1.497}}}}) {
    const Rays rays = Rays::circle(Rays::Shape::cone, 64, 24, first, scan.angles);
    support::write_tiff("scan.tif", project_spheres(support::chiral_spheres(), rays));
    support::write_vectors("vectors.txt", rays);
    expect_truth(scan, slices("backproject -i scan.tif --line-integrals --geometry cone_vec "
                              "--vectors vectors.txt --voxel-size 1 "
                              "--x-region -31.5,32,1 --y-region -31.5,32,1 --region -11.5,12,1"));
  }
}

TEST_P(Cones, AParallelBeamInOtherUnitsOrAsVectorsGivesTheSameSlices) {
  for (const double tilt : {90, 60}) {
    const double sine = std::sin(tilt * std::numbers::pi / 180);
    const double cosine = std::sqrt(1 - sine * sine);
    const Rays rays = Rays::circle(Rays::Shape::parallel, 64, 24,
                                   {{{0, -sine, -cosine}, {}, {1, 0, 0}, {0, -cosine, sine}}},
                                   even_angles(90, tilt == 90 ? 180 : 360));
    support::write_tiff("scan.tif", project_spheres(support::chiral_spheres(), rays));
    support::write_vectors("vectors.txt", rays);
    const std::string line = "backproject -i scan.tif --line-integrals ";
    const std::string circle = fmt::format("{} --center 32 --lamino-angle {} --overall-angle {} ",
                                           line, tilt, tilt == 90 ? 180 : 360);
    Stack expected = slices(circle);
    EXPECT_LT(
        relative_error(slices(line + "--geometry parallel3d_vec --vectors vectors.txt"), expected),
        1e-4);
    for (double& value : expected.values) value *= 4;
    EXPECT_LT(relative_error(slices(circle + "--detector-width 0.25"), expected), 1e-4);
  }
}

TEST_P(Cones, RegionsSweepsAndLittleMemoryGiveTheSameVoxels) {
  const ConeScan scan{.rows = 150,
                      .angles = even_angles(60, 360),
                      .source_origin = 400,
                      .origin_detector = 200,
                      .centre = 33};
  const std::string line = "backproject" + scan.write();
  const Stack whole = slices(line + "--center 33");
  const Stack part =
      slices(line + "--center 33 --x-region 9.5,-10,-1 --y-region -4.5,30,2 --region 2.5,42,1");
  EXPECT_LT(relative_error(part, support::make_stack(20, 18, 40,
                                                     [&](int z, int y, int x) {
                                                       return whole(77 + z, 27 + 2 * y, 41 - x);
                                                     })),
            1e-5);
  const Stack sweep = slices(line + "--parameter x-center --region 32,34.5,1 --z 2.5");
  EXPECT_LT(relative_error(support::pages_of(sweep, 1, 1), support::pages_of(whole, 77, 1)), 1e-5);
  EXPECT_GT(relative_error(support::pages_of(sweep, 0, 1), support::pages_of(whole, 77, 1)), 0.05);
  variables += " STARPU_LIMIT_CPU_MEM=74";
  EXPECT_LT(relative_error(slices(line + "--center 33"), whole), 1e-5);
}

// A GPU has another kernel for deep slabs, in which tiles close to the source take a way of their
// own.
TEST_P(Cones, DeepSlabsGiveTheVoxelsOfThinOnes) {
  const std::vector<double> angles = even_angles(40, 360);
  for (const Rays& rays :
       {ConeScan{.rows = 160, .angles = angles, .source_origin = 70, .origin_detector = 35}.rays(),
        ConeScan{.shape = Rays::Shape::fan, .rows = 160, .angles = angles}.rays(),
        Rays::circle(Rays::Shape::cone, 64, 100,
                     {{{0, -150, 0}, {0, 75, 0}, {-1.5, 0, 0}, {0, 0, -1.5}}},
                     even_angles(290, 360))}) {
    support::write_tiff("scan.tif",
                        support::with_noise(project_spheres(support::chiral_spheres(), rays), 0.3));
    support::write_vectors("vectors.txt", rays);
    support::write_angles("angles.txt", angles);
    const std::string line =
        "backproject -i scan.tif --line-integrals --x-region -30,31,1 --y-region -29,29,1 " +
        (rays.shape == Rays::Shape::fan
             ? "--angles angles.txt --center 32" + ConeScan{.shape = rays.shape}.beam_flags()
             : "--geometry cone_vec --vectors vectors.txt ");
    const Stack deep = slices(line + "--region -79.5,70,1");
    for (const int first : {8, 70, 130}) {
      const Stack thin = slices(fmt::format("{} --region {},{},1", line, first - 79.5, first - 60));
      EXPECT_LT(relative_error(support::pages_of(deep, first, 20), thin), 1e-5) << first;
    }
  }
}

TEST_P(Cones, RawCountsOfASimulatedScanGiveItsTruth) {
  const std::string beam =
      " --geometry cone --source-origin 40 --origin-detector 60 --detector-width 0.2 ";
  support::run_ok(
      "asterism simulate scan --width 128 --height 48 --views 240 --center 66.3 --roll-angle 1.5 "
      "--stripes 0.005 "
      "--counts 60000 -o scan.h5 --truth truth.tif" +
      beam);
  const Stack truth = support::read_tiff("truth.tif");
  const std::string line = "backproject -i scan.h5 --roll-angle auto --remove-rings 5" + beam;
  EXPECT_LT(error_inside(slices(line), truth, 58, 8), 0.08);
  EXPECT_NEAR(printed("centre"), 66.3, 0.15);
  EXPECT_NEAR(printed("roll"), 1.5, 0.2);
  const Stack binned = slices(line + "--bin 2");
  const Stack halved = support::make_stack(64, 64, 24, [&](int z, int y, int x) {
    double sum = 0;
    for (int i = 0; i < 8; ++i) sum += truth(2 * z + i / 4, 2 * y + i / 2 % 2, 2 * x + i % 2);
    return sum / 8;
  });
  EXPECT_LT(error_inside(binned, halved), 0.08);
  // The pixels of 0.2 are then 200 micrometres.
  Stack per_metre = slices(line + "--bin 2 --pixel-size 2e-4");
  for (double& value : per_metre.values) value /= 1000;
  EXPECT_LT(relative_error(per_metre, binned), 1e-5);
}

TEST_P(Cones, TallPixelsGiveASliceForEachRow) {
  const Rays rays =
      Rays::circle(Rays::Shape::cone, 64, 10,
                   {{{0, -150, 0}, {0, 75, 0}, {1.5, 0, 0}, {0, 0, 4.5}}}, even_angles(120, 360));
  support::write_tiff("scan.tif", project_spheres(support::chiral_spheres(), rays));
  const Stack truth =
      reference::sample_spheres(support::chiral_spheres(), {{64, 64, 10}, {1, 1, 3}});
  for (const std::string command : {"backproject", "solve"}) {
    const Stack found = clean_slices(
        command + " -i scan.tif --line-integrals --overall-angle 360 --detector-height 4.5" +
        ConeScan().beam_flags());
    EXPECT_LT(error_inside(found, truth, 29, 1), 0.1) << command;
  }
}

TEST_P(Cones, VectorsMayTurnAboutAnyAxisAnywhere) {
  const ConeScan scan{.angles = even_angles(120, 360)};
  support::write_tiff("scan.tif", scan.line_integrals());
  Rays moved = scan.rays();
  Rays turned = scan.rays();
  for (reference::ViewVectors& view : moved.views) {
    for (const std::size_t i : {0U, 1U})
      view[i] = {view[i][0] + 20, view[i][1] - 7, view[i][2] + 5};
  }
  for (reference::ViewVectors& view : turned.views) {
    for (reference::Point& p : view) p = {p[1], p[2], p[0]};
  }
  const Stack truth = scan.truth_for(support::filled(64, 64, 24, 0));
  for (const std::string command : {"backproject", "solve"}) {
    const std::string line =
        command +
        " -i scan.tif --line-integrals --geometry cone_vec --vectors vectors.txt --voxel-size 1";
    support::write_vectors("vectors.txt", moved);
    EXPECT_LT(error_inside(clean_slices(line), truth), tolerance) << command;
    support::write_vectors("vectors.txt", turned);
    const Stack found = clean_slices(line);
    ASSERT_EQ(found.height, 24);
    EXPECT_LT(error_inside(support::make_stack(64, 64, 24,
                                               [&](int z, int y, int x) { return found(x, z, y); }),
                           truth),
              tolerance)
        << command;
  }
}

ON_EACH_DEVICE(Cones);

class ConeRefusals : public support::ScanRuns {};

TEST_F(ConeRefusals, NameTheirCause) {
  const ConeScan scan{.rows = 4};
  const std::string line = "backproject" + scan.write();
  expect_refused(line + "--center 32 --x-region -200,200,1 --y-region -200,200,1",
                 {"lies inside the volume"});
  expect_refused(line + "--method fourier",
                 {"--method fourier cannot take a --geometry other than parallel"});
  expect_refused(line + "--filter none", {"--filter none needs a parallel beam"});
  expect_refused(line + "--voxel-size 1e-6",
                 {"give --voxel-size in the unit of the other lengths"});
  Rays helix = scan.rays();
  support::write_vectors("vectors.txt", helix);
  const std::string listed =
      "backproject -i scan.tif --line-integrals --geometry cone_vec --vectors vectors.txt ";
  expect_refused(listed + "--center 30", {"--center does not apply to --geometry cone_vec"});
  for (double height = -20; reference::ViewVectors & view : helix.views)
    view[0][2] = view[1][2] = height += 0.25;
  support::write_vectors("vectors.txt", helix);
  expect_refused(listed, {"do not lie on one circle", "solve takes any views"});
  helix.views.pop_back();
  support::write_vectors("vectors.txt", helix);
  expect_refused(listed, {"has vectors for 179 views, but scan.tif has 180"});
  const ConeScan cut{.columns = 42, .rows = 4, .angles = even_angles(120, 220), .centre = 10};
  expect_refused("backproject --center 10" + cut.write(), {"the views are no whole turn"});
  const ConeScan too_short{.rows = 4, .angles = even_angles(120, 185)};
  expect_refused("backproject --strict --center 32" + too_short.write(), {"the views miss"});
  ConeScan gapped{.rows = 4, .angles = even_angles(120, 240)};
  gapped.angles.erase(gapped.angles.begin() + 40, gapped.angles.begin() + 55);
  expect_refused("backproject --strict --center 32" + gapped.write(),
                 {"the views miss 30 degrees"});
}

TEST_F(ConeRefusals, KeepAWrongSenseCentreRollOrUnitFromPassing) {
  const ConeScan scan{.rows = 4, .angles = even_angles(110, 220), .centre = 33.3};
  for (const std::string centre : {"", "--center 33.3"})
    expect_refused("backproject --reverse-rotation" + scan.write() + centre,
                   {"turned the other way; leave out --reverse-rotation"});
  expect_refused("backproject --roll-angle auto" + scan.write(),
                 {"--roll-angle auto needs a whole turn"});
  slices("backproject" +
         ConeScan{.rows = 4, .angles = even_angles(11, 225), .centre = 33.3}.write());
  EXPECT_NEAR(printed("centre"), 33.3, 0.1);
  expect_refused("backproject" + ConeScan{.rows = 4, .angles = even_angles(6, 225)}.write(),
                 {"give --center"});
  expect_refused("backproject --source-offset 40" + ConeScan{.rows = 4}.write(), {"give --center"});
  expect_refused(
      "backproject --strict -i scan.tif --line-integrals --angles angles.txt --center 32 "
      "--geometry cone --source-origin 150 --origin-detector 75 --detector-width 0.0015",
      {"the fan is only 0.024 degrees wide"});
  const std::string beam = " --geometry cone --source-origin 400 --origin-detector 0";
  support::run_ok(
      "asterism simulate scan --width 128 --height 96 --views 120 --roll-angle 3 -o rolled.h5" +
      beam);
  clean_slices("backproject --z 0 -i rolled.h5" + beam);
  EXPECT_NEAR(printed("roll"), 3, 0.1);
  expect_refused("backproject --strict --roll-angle 0 -i rolled.h5" + beam,
                 {"the axis leans by", "--roll-angle auto"});
}

}  // namespace
