// What the Projector and `asterism forward` refuse, and what they do with their input.

#include "asterism/error.hpp"
#include "asterism/projector.hpp"
#include "support/inputs/cone_scan.hpp"

namespace {

using asterism::BeamShape;
using asterism::CircularScan;
using asterism::InputError;
using asterism::Projector;
using testing::HasSubstr;
using testing::ThrowsMessage;

CircularScan small_cone() {
  return {.beam = BeamShape::cone,
          .columns = 12,
          .rows = 6,
          .angles = {0, 45, 100},
          .source_origin = 40};
}

TEST(Projector, RefusesAGeometryThatCannotBe) {
  asterism::Runtime runtime;
  const auto expect_refused = [&](const asterism::VolumeGeometry& volume, auto change,
                                  const std::string& words) {
    asterism::ProjectionGeometry views = geometry_of(small_cone());
    change(views);
    EXPECT_THAT([&] { Projector(runtime, volume, views); },
                ThrowsMessage<InputError>(HasSubstr(words)));
  };
  const auto same = [](auto&) {};
  expect_refused({{100, 100, 6}}, same,
                 "in view 0 the source at (0, -40, 0) lies inside the volume of 100 x 100 x 6");
  expect_refused({{70, 70, 6}}, same, "in view 1 the source");
  expect_refused({{8, 8, 6}, {1, 1, 1}, {0, 0, 900}}, same, "no ray meets the volume");
  expect_refused({{8, 0, 6}}, same, "a side of the volume is 0");
  expect_refused({{8, 8, 6}, {1, 0, 1}}, same, "a side of a voxel is 0");
  expect_refused({{8, 8, 6}, {1e-5, 1e-5, 1e-5}}, same, "with all lengths in one unit");
  expect_refused(
      {{8, 8, 6}}, [](auto& g) { g.views.clear(); }, "the number of views is 0");
  expect_refused(
      {{8, 8, 6}}, [](auto& g) { g.views[2].row_step = g.views[2].column_step; },
      "view 2 cannot be: the detector's two steps are parallel");
  expect_refused(
      {{8, 8, 6}}, [](auto& g) { g.views[1].source = g.views[1].detector; },
      "the source lies on the detector");
  expect_refused(
      {{8, 8, 6}}, [](auto& g) { g.views[1].source[0] = NAN; }, "not finite");
}

TEST(Projector, RefusesArraysThatDoNotFitAndGoesOnAfterACancellation) {
  asterism::Runtime runtime;
  int answers = 0;
  Projector a(runtime, {{8, 8, 6}}, geometry_of(small_cone()),
              {.cancel = [&] { return --answers == 0; }});
  std::vector<float> volume(std::size_t{8} * 8 * 6, 1);
  std::vector<float> views(std::size_t{3} * 6 * 12);
  EXPECT_THAT(
      [&] {
        a.forward({volume, 8, 6}, asterism::View(views, 12, 6));
      },
      ThrowsMessage<InputError>(
          HasSubstr("the sides of the volume are 8 x 6 x 8; expected 6 x 8 x 8")));
  EXPECT_THAT(
      [&] {
        a.forward({volume, 8, 8}, asterism::View(views, 6, 12));
      },
      ThrowsMessage<InputError>(HasSubstr("expected 3 x 6 x 12")));
  EXPECT_THAT(
      [&] {
        a.forward({volume, 8, 8}, asterism::View(std::span(volume).first(views.size()), 12, 6));
      },
      ThrowsMessage<InputError>(HasSubstr("overlaps the input")));
  answers = 2;
  EXPECT_THROW(a.forward({volume, 8, 8}, asterism::View(views, 12, 6)), asterism::Cancelled);
  a.forward({volume, 8, 8}, asterism::View(views, 12, 6));
  EXPECT_NEAR(views[3 * 12 + 6], 8, 0.01);
}

class Forward : public support::ScanRuns {};

TEST_F(Forward, GivesBackprojectionTheViewsOfItsSlices) {
  const support::ConeScan scan{.rows = 64, .source_origin = 6, .origin_detector = 3, .pixel = 0.03};
  const support::Stack truth = scan.truth_for(support::filled(64, 64, 64, 0));
  support::write_tiff("truth.tif", truth);
  support::run_ok("asterism forward -i truth.tif --views 180 -o views.h5" + scan.beam_flags());
  EXPECT_LT(
      support::error_inside(
          clean_slices("backproject -i views.h5 --line-integrals" + scan.beam_flags()), truth),
      0.08);
}

TEST_F(Forward, FindsTheVoxelsOfAsterismsOwnSlicesAndKeepsTheSenseOfItsAngles) {
  const support::ConeScan scan{.rows = 64, .source_origin = 6, .origin_detector = 3, .pixel = 0.03};
  const std::string given = scan.write();
  const std::string line = "forward -i slices.h5 --views 180" + scan.beam_flags();
  for (const std::string grid :
       {"--bin 2", "--voxel-size 0.04", "--x-region 27.5,-34,-1 --region -29.5,38,1"}) {
    support::run_ok("asterism backproject -o slices.h5 --center 32" + given + grid);
    EXPECT_LT(support::relative_error(slices(line + (grid[2] == 'x' ? "--detector 64,64" : "")),
                                      scan.line_integrals()),
              0.08)
        << grid;
  }
  support::run_ok("asterism " + line + "--reverse-rotation --detector 64,64 -o views.h5");
  const support::Stack again =
      slices("backproject -i views.h5 --line-integrals --reverse-rotation --center 32" +
             scan.beam_flags());
  EXPECT_LT(support::error_inside(again, scan.truth_for(again)), 0.12);
  support::run_ok("asterism backproject -o slices.h5 --pixel-size 3e-5 --center 32" + given);
  expect_refused(line, {"holds attenuation per metre; give --voxel-size"});
}

TEST_F(Forward, RefusesWhatItCannotUse) {
  support::Stack volume = support::filled(8, 8, 4, 1);
  support::write_tiff("in.tif", volume);
  support::write_file("vectors.txt", "0 -40 0 0 0 0 1 0 0 0 0 1\n0 -40 0 0 0 0 1 0 0 0 0\n");
  support::write_file("radians.txt", "0\n1\n2\n3\n");
  expect_refused("forward -i in.tif --geometry cone",
                 {"--geometry cone needs --source-origin and --origin-detector"});
  expect_refused("forward -i in.tif --source-origin 9",
                 {"--source-origin does not apply to --geometry parallel"});
  expect_refused("forward -i in.tif --geometry cone --source-origin 3 --origin-detector 3",
                 {"lies inside the volume"});
  expect_refused("forward -i in.tif --geometry cone --source-origin 30 --origin-detector -30",
                 {"behind the source"});
  expect_refused("forward -i in.tif --geometry cone_vec --vectors vectors.txt",
                 {"vectors.txt, line 2: found 11 numbers"});
  expect_refused("forward -i in.tif --geometry cone_vec --vectors vectors.txt --views 3",
                 {"--views does not apply"});
  expect_refused("forward -i in.tif --angles radians.txt",
                 {"may be radians", "--angle-unit radians"});
  expect_refused("forward -i in.tif --angles radians.txt --views 4",
                 {"leave out --overall-angle and --views"});
  expect_refused("forward -i in.tif --detector 0,4", {"--detector is 0"});
  volume(2, 3, 4) = NAN;
  support::write_tiff("in.tif", volume);
  expect_refused("forward -i in.tif", {"in.tif has nan in image 2, row 3, column 4"});
}

}  // namespace
