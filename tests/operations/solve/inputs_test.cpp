// How a solver starts, stops and resumes, and what it refuses.

#include "support/inputs/cone_scan.hpp"
#include "support/jobs/sart_problem.hpp"
#include "support/ranks.hpp"

namespace {

using support::relative_error;
using support::residuals_in;
using support::Stack;
using testing::HasSubstr;

class Solve : public support::ScanRuns {
 protected:
  const support::ConeScan scan{.rows = 8,
                               .angles = support::even_angles(30, 360),
                               .source_origin = 15,
                               .origin_detector = 7.5,
                               .pixel = 0.15};
  const std::string flags = " --center 32" + scan.write(0.01);
};

TEST_F(Solve, StopsAtItsToleranceOrWarns) {
  const Stack b = support::read_tiff("scan.tif");
  const double norm =
      std::sqrt(std::inner_product(b.values.begin(), b.values.end(), b.values.begin(), 0.0));
  clean_slices("solve --algorithm sirt --tolerance 0.05" + flags);
  const std::vector<double> residuals = residuals_in(last.out);
  ASSERT_GT(residuals.size(), 2);
  EXPECT_LE(residuals.back(), 0.05 * norm);
  EXPECT_GT(residuals.end()[-2], 0.05 * norm);
  expect_refused("solve --strict --iterations 2 --tolerance 1e-5" + flags,
                 {"after 2 iterations", "above --tolerance"});
}

TEST_F(Solve, GoesOnFromAStartWithinItsBounds) {
  support::run_ok("asterism backproject -o start.h5" + flags);
  slices("solve --algorithm sirt --iterations 1" + flags);
  const double from_zeros = residuals_in(last.out)[0];
  const Stack found =
      slices("solve --algorithm sirt --iterations 1 --start start.h5 --min 0.01 --max 0.3" + flags);
  EXPECT_LT(residuals_in(last.out)[0], 0.5 * from_zeros);
  EXPECT_NEAR(std::ranges::min(found.values), 0.01, 1e-7);
  EXPECT_NEAR(std::ranges::max(found.values), 0.3, 1e-7);
}

TEST_F(Solve, StopsAndSaysSoIfItDiverges) {
  support::expect_refusal("asterism solve --algorithm sirt --relaxation 2.5 -o out.tif" + flags,
                          {"the solver diverges", "--relaxation"}, 1);
}

TEST_F(Solve, RefusesWhatItCannotUse) {
  support::write_tiff("small.tif", support::filled(64, 64, 7, 0));
  expect_refused("solve --start small.tif" + flags,
                 {"has 7 slices of 64 x 64; expected 8 of 64 x 64"});
  expect_refused("solve --algorithm cgls --min 0" + flags,
                 {"--min does not apply to --algorithm cgls"});
  expect_refused("solve --tv-weight 2" + flags,
                 {"--tv-weight does not apply to --algorithm os-sart"});
  expect_refused("solve --subsets 31" + flags, {"expected at most the 30 views"});
  expect_refused("solve --min 2 --max 1" + flags, {"--min is 2, above --max"});
  expect_refused("solve --region -3,4,3" + flags, {"the step of --region is 3", "--bin"});
  expect_refused("solve --region -2,2,0.25" + flags,
                 {"the rays are 4 voxels apart along z, and would miss some"});
  expect_refused("solve --bin 4 --voxel-size 0.1" + flags, {"the rays are 4 voxels apart along x"});
  support::write_tiff("part.tif", support::filled(20, 64, 8, 0));
  expect_refused("solve --start part.tif --x-region -9.5,10,1" + flags,
                 {"--start must span the field of view"});
  support::run_ok("asterism backproject --pixel-size 1e-4 -o metres.tif" + flags);
  expect_refused("solve --start metres.tif" + flags, {"holds attenuation per metre"});
  expect_refused("solve --voxel-size 1 --x-region -32,32,1 --y-region -32,32,1" + flags,
                 {"lies inside the volume"});
}

TEST_F(Solve, ResumesFromACheckpointOnAnyRanksWithTheSameResult) {
  const int several = asterism::runtime::built_with_mpi ? 2 : 0;
  for (const auto& [method, before, after] : {std::tuple("os-sart --iterations 60", 0, several),
                                              {"cgls --iterations 300", 0, 0},
                                              {"tv --iterations 300", several, 0},
                                              {"tv --iterations 300", 0, several}}) {
    SCOPED_TRACE(method);
    const std::string line = fmt::format("solve --algorithm {} {}", method, flags);
    const Stack expected = slices(line);
    const std::vector<double> residuals = residuals_in(last.out);
    support::run(fmt::format(
        "{} asterism {} -o cut.tif --checkpoint run.ckpt --checkpoint-interval 0.02 & pid=$!; "
        "while [ ! -e run.ckpt ] && kill -0 $pid; do sleep 0.005; done; kill -TERM $(cat "
        "/proc/$pid/task/*/children || true) {}; wait $pid",
        support::on_ranks(before), line, before > 0 ? "" : "$pid"));
    ASSERT_FALSE(support::fs::exists("cut.tif"));
    expect_refused(line + "--views 0,29 --checkpoint run.ckpt",
                   {"is from other input or settings"});
    variables = support::on_ranks(after);
    // Conjugate gradients amplify rounding.
    EXPECT_LT(relative_error(slices(line + "--checkpoint run.ckpt"), expected),
              method[0] == 'c' ? 0.02 : 1e-4);
    EXPECT_THAT(last.err, HasSubstr("resuming from run.ckpt"));
    EXPECT_LT(support::worst_error(residuals_in(last.out), residuals),
              method[0] == 'c' ? 0.1 : 1e-3);
    EXPECT_FALSE(support::fs::exists("run.ckpt"));
    variables.clear();
  }
}

TEST_F(Solve, NumbersAFoldersFilesByRowSoThatJobsCanShareIt) {
  const std::string line = "asterism solve --iterations 1 -o parts/" + flags;
  support::run_ok(line + " --region -3.5,-1");
  const std::vector<std::string> first = support::files_in("parts");
  const std::string kept = support::read_file("parts/" + first.at(0));
  support::run_ok(line + " --region -0.5,4");
  support::run_ok("asterism backproject -o whole/" + flags);
  EXPECT_EQ(support::files_in("parts"), support::files_in("whole"));
  EXPECT_EQ(support::read_file("parts/" + first[0]), kept);
  support::expect_refusal(line + " --region -0.5,4 --min 0", {"other input or settings"});
}

}  // namespace
