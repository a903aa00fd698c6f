// Each of these must end with one line that says what is wrong, and leave every file as it was.

#include "support/jobs/small_scan.hpp"

namespace {

using support::expect_refusal;

class BadScan : public support::SmallScan {
 protected:
  BadScan() { support::write_file("out.tif", "an earlier result"); }

  static void expect_refused_flags(const std::string& flags,
                                   const std::vector<std::string>& parts) {
    expect_refusal("asterism backproject -i scan.h5 -o out.tif " + flags, parts);
  }
};

TEST_F(BadScan, AMissingOrDamagedInput) {
  expect_refusal(command + std::string("-i nothing.h5"), {"nothing.h5", "No such file"});
  expect_refusal(command + std::string("-i scan.h5::/nothing"), {"no data set /nothing"});
  expect_refusal(command + std::string("-i scan.h5::/exchange/theta"), {"1 dimensions"});
  support::fs::resize_file("scan.h5", 9000);
  expect_refused_flags("", {"scan.h5", "truncated"});
}

TEST_F(BadScan, AnglesThatDoNotFit) {
  scan.angles.pop_back();
  scan.write_dxchange("scan.h5");
  expect_refused_flags("", {"/exchange/theta has 11 angles", "12 views"});
  scan.angles.assign(12, 0);
  scan.write_dxchange("scan.h5");
  expect_refused_flags("", {"every view the angle 0", "--overall-angle"});
  expect_refused_flags("--overall-angle 90", {"give --center"});
  expect_refused_flags("--overall-angle 180 --center 3 --half-acquisition", {"whole turn"});
}

TEST_F(BadScan, NoUsableFlats) {
  expect_refused_flags("--flats scan.h5::/exchange/data_dark", {"nowhere above the darks"});
  support::write_tiff("views.tif", scan.views);
  expect_refusal(command + std::string("-i views.tif"), {"no flats", "--line-integrals"});
}

TEST_F(BadScan, AnEmptyRegion) {
  for (const std::string flags : {"--x-region 5,5,2", "--y-region 0,9,0", "--region 4,-4,1"}) {
    expect_refused_flags(flags, {flags.substr(0, flags.find(' ')), "empty"});
  }
  expect_refused_flags("--center 12 --region 50,60", {"empty", "rows 0 to 19"});
}

TEST_F(BadScan, ACentreOffTheDetector) {
  for (const std::string flags :
       {"--center 24.5", "--center -1", "--center 12,21", "--center 12 --projection-offset 20,0",
        "--parameter x-center --region 20,30"}) {
    expect_refused_flags(flags, {"off the detector"});
  }
}

TEST_F(BadScan, ValuesOutOfRangeOrWithoutEffect) {
  for (const std::string flags :
       {"--lamino-angle 0", "--center middle", "--region 1", "--parameter y",
        "--parameter roll-angle", "--filter sharp", "--remove-rings 20", "--remove-rings 31",
        "--pixel-size 6.5", "--energy 20", "--delta-beta 100", "--z 1 --region 0,2",
        "--projection-offset 0.5,0", "--flats scan.h5 --line-integrals", "--overall-angle 0"}) {
    expect_refused_flags(flags, {flags.substr(0, flags.find(' '))});
  }
  expect_refused_flags("--delta-beta 1000 --energy 20 --distance 100 --pixel-size 1e-6",
                       {"are in metres"});
}

TEST_F(BadScan, ASliceThatCannotFitInMemory) {
  expect_refusal(std::string("STARPU_LIMIT_CPU_MEM=500") + command +
                     "-i scan.h5 --x-region 0,20000 --y-region 0,20000",
                 {"20000 x 20000", "GiB of memory"});
}

TEST_F(BadScan, AnOutputThatCannotBeWritten) {
  const std::string line = "asterism backproject -i scan.h5 --center 12 -o ";
  expect_refusal(line + "scan.h5", {"is also the input"});
  expect_refusal(line + "missing/out.h5", {"cannot write missing/out.h5"});
  expect_refusal(line + "out.png", {"expected .tif, .h5, .mrc"});
  for (const char* name : {"out.tif", "out.h5", "out.mrc", "slice-%d.tif --x-region -200,200"}) {
    expect_refusal("ulimit -f 40;" + line + name, {"cannot write"}, 1);
  }
}

}  // namespace
