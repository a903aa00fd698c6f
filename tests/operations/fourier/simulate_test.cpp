#include "support/jobs/small_job.hpp"

namespace {

using support::expect_refusal;
using support::read_cube;
using support::read_file;
using support::run_ok;

using Simulation = support::SmallJob;

TEST_F(Simulation, ComesBackToItsPhantomOnlyWithTheCtf) {
  for (const char* box : {"48", "45"}) {
    run_ok(fmt::format("asterism simulate particles -n 1500 --box {} --noise 0.1 -o s.star", box));
    run_ok(
        "reconstruct_fourier -i s.star --ctf -o map.mrc && reconstruct_fourier -i s.star --no-ctf "
        "-o "
        "naive.mrc");
    const support::Cube truth = read_cube("s_truth.mrc");
    EXPECT_GT(support::correlation(read_cube("map.mrc"), truth), 0.99);
    EXPECT_NEAR(support::scale(read_cube("map.mrc"), truth), 1, 0.03);
    EXPECT_LT(support::correlation(read_cube("naive.mrc"), truth), 0.9);
  }
}

TEST_F(Simulation, DependsOnTheSeedAndNotOnTheCores) {
  const std::string line = " asterism simulate particles -n 50 --box 16 ";
  run_ok("STARPU_NCPU=1" + line + "-o a.star && STARPU_NCPU=3" + line + "-o b.star &&" + line +
         "--seed 2 -o c.star");
  EXPECT_TRUE(read_file("a.mrcs") == read_file("b.mrcs"));
  EXPECT_FALSE(read_file("a.mrcs").substr(1024) == read_file("c.mrcs").substr(1024));
}

TEST_F(Simulation, RefusesBadSizes) {
  expect_refusal("asterism simulate particles -n 0 -o s.star", {"--count"});
  expect_refusal("asterism simulate particles --box 3 -o s.star", {"--box"});
  expect_refusal("asterism simulate particles -o s.mrc", {".star"});
}

}  // namespace
