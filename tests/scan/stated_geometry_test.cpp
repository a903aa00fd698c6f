// The geometry that Asterism's own views state in their titles.

#include "support/inputs/ball_scan.hpp"

namespace {

using support::relative_error;
using support::run_ok;
using testing::HasSubstr;

class StatedBeam : public support::ScanRuns {
 protected:
  static void simulate(const std::string& flags) {
    run_ok("asterism simulate scan --width 48 --height 12 --views 60 " + flags);
  }

  void expect_as_with(const std::string& line, const std::string& flags) {
    const support::Stack told = slices(line + flags);
    EXPECT_LT(relative_error(slices(line), told), 1e-6) << line;
    EXPECT_THAT(last.err, HasSubstr(" states a ")) << line;
  }

  const std::string lengths = " --source-origin 40 --origin-detector 20 --detector-width 0.5";
  const std::string cone = " --geometry cone" + lengths;
};

TEST_F(StatedBeam, OfLaminographyIsUsedUnlessAFlagOverrulesIt) {
  simulate("--lamino-angle 60 -o scan.h5");
  simulate("--lamino-angle 60 -o files/");
  expect_as_with("backproject --center 24 -i scan.h5", " --lamino-angle 60");
  expect_as_with("solve --iterations 1 --center 24 -i scan.h5", " --lamino-angle 60");
  expect_as_with(
      "backproject --center 24 -i files/projections --flats files/flats --overall-angle 360",
      " --lamino-angle 60");
  slices("backproject --center 24 -i scan.h5 --lamino-angle 90");
  EXPECT_THAT(last.err, HasSubstr("lamino angle 90"));
  expect_refused("sart -i scan.h5", {"laminography", "backproject and solve"});
}

TEST_F(StatedBeam, OfAConeOrAFanIsUsedInTheUnitOfAGivenPixel) {
  simulate("-o cone.h5" + cone);
  expect_as_with("backproject -i cone.h5", cone);
  EXPECT_THAT(last.err, HasSubstr("the middle row is taken to be level with the source"));
  expect_as_with("backproject -i cone.h5 --detector-width 1",
                 " --geometry cone --source-origin 80 --origin-detector 40");
  expect_refused("sart -i cone.h5", {"cone-beam scan", "--geometry fanflat"});
  simulate("-o fan.h5 --geometry fanflat" + lengths);
  for (const std::string command : {"backproject", "sart --voxel-size 0.4"})
    expect_as_with(command + " -i fan.h5", " --geometry fanflat" + lengths);
}

TEST_F(StatedBeam, YieldsToAParallelOneThatIsAskedFor) {
  simulate("-o scan.h5 --truth truth.tif" + cone);
  for (const std::string& beam : {cone, " --geometry fanflat" + lengths}) {
    run_ok("asterism forward -i truth.tif --views 60 -o views.tif" + beam);
    support::write_tiff("untitled.tif", support::read_tiff("views.tif"));
    for (const std::string command : {"backproject", "sart", "solve --iterations 1"}) {
      const std::string line = command + " --line-integrals --overall-angle 360 --center 24 -i ";
      EXPECT_LT(relative_error(slices(line + "views.tif --geometry parallel"),
                               slices(line + "untitled.tif")),
                1e-6)
          << command << beam;
    }
  }
}

TEST_F(StatedBeam, OfForwardProjectionsIsUsedInEachFormat) {
  simulate("-o scan.h5 --truth truth.tif" + cone);
  const std::string beam = cone + " --detector-height 0.6 --source-offset 0.4";
  for (const std::string name : {"views.h5", "views.tif", "views.mrc"}) {
    run_ok("asterism forward -i truth.tif --views 60 --center 24,5 -o " + name + beam);
    const std::string line = "backproject --line-integrals --overall-angle 360 -i " + name;
    const support::Stack told = slices(line + " --center 24,5" + beam);
    EXPECT_THAT(last.err, testing::Not(HasSubstr("the middle row")));
    EXPECT_LT(relative_error(slices(line + " --center 24"), told), 1e-6) << name;
  }
}

}  // namespace
