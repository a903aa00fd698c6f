// Orders, stopping and continuing.

#include "support/each_device.hpp"
#include "support/jobs/sart_problem.hpp"

namespace {

using support::read_tiff;
using support::relative_error;
using support::residuals_in;
using support::run_ok;
using support::Stack;
using testing::HasSubstr;

using support::sart_tolerance;

using SartSchedule = support::SmallSinograms;

TEST_F(SartSchedule, PrintsTheResidualOfEachSweepAndOfTheRest) {
  const std::vector<double> ours = residuals_in(run_ok(command + std::string("--iterations 29")));
  ASSERT_EQ(ours.size(), 3);
  for (std::size_t i = 0; const int iterations : {12, 24, 29}) {
    const double expected = method.residual(sinograms, method.iterate(sinograms, iterations));
    EXPECT_NEAR(ours[i++], expected, sart_tolerance * expected);
  }
}

TEST_F(SartSchedule, TakesViewsInSequence) {
  for (int view = 0; view < views; ++view) method.order.push_back(view);
  EXPECT_LT(relative_error(slices("--order Sequential"), method.iterate(sinograms, views)),
            sart_tolerance);
}

TEST_F(SartSchedule, ARandomOrderDependsOnItsSeedAlone) {
  const std::string flags = "--order random --seed ";
  const Stack first = slices(flags + "5");
  EXPECT_LT(relative_error(slices(flags + "5"), first), sart_tolerance);
  EXPECT_GT(relative_error(slices(flags + "6"), first), 0.01);
  // Small steps commute, so they show that each view comes once.
  method.relaxation = 1e-6;
  EXPECT_LT(relative_error(slices(flags + "5 --relaxation 1e-6"), method.iterate(sinograms, views)),
            sart_tolerance);
}

TEST_F(SartSchedule, EachSliceStopsAtTheTolerance) {
  // Slice 0 is empty, slice 1 is consistent, and the others have noise that no image explains.
  sinograms = support::noisy_sinograms(method, 6);
  const Stack clean = method.project(support::random_stack(20, 18, 1, 0, 99, 0.01));
  const std::size_t size = clean.values.size();
  std::fill_n(sinograms.values.begin(), size, 0);
  std::copy_n(clean.values.begin(), size, &sinograms(1, 0, 0));
  support::write_tiff("sino.tif", sinograms);

  const double norm = method.residual(clean, method.iterate(clean, 0));
  int sweeps = 1;
  while (method.residual(clean, method.iterate(clean, sweeps * views)) > 0.012 * norm) ++sweeps;
  ASSERT_THAT(sweeps, testing::AllOf(testing::Gt(1), testing::Lt(9)));

  const support::Outcome outcome =
      support::run(command + std::string("--tolerance 0.012 --sweeps 9"));
  EXPECT_THAT(outcome.err, HasSubstr("4 of 6 slices did not reach --tolerance"));
  Stack expected = method.iterate(sinograms, 9 * views);
  std::copy_n(method.iterate(clean, sweeps * views).values.begin(), 20 * 18, &expected(1, 0, 0));
  EXPECT_LT(relative_error(read_tiff("out.tif"), expected), sart_tolerance);
  const double residual = method.residual(sinograms, expected);
  EXPECT_NEAR(residuals_in(outcome.out).at(8), residual, sart_tolerance * residual);

  EXPECT_EQ(residuals_in(run_ok(command + std::string("--tolerance 0.012 --rows 0,2"))).size(),
            sweeps);
}

TEST_F(SartSchedule, SomeRowsTakeTheirOwnPagesOfAStart) {
  method.start = support::random_stack(20, 18, 3, 0, 9);
  support::write_tiff("start.tif", method.start);
  EXPECT_LT(relative_error(slices("--rows 1,3 --start start.tif"),
                           support::pages_of(method.iterate(sinograms, views), 1, 2)),
            sart_tolerance);
  EXPECT_THAT(support::page_names("out.tif"), testing::ElementsAre("row=1", "row=2"));
}

TEST_F(SartSchedule, FlipsAStartWhoseRowsAreReversed) {
  const Stack two_sweeps = slices("--sweeps 2");
  for (const std::string flags : {"--flip-rows", ""}) {
    run_ok(command + flags + " && mv out.tif start.tif");
    EXPECT_LT(relative_error(slices("--start start.tif"), two_sweeps), sart_tolerance) << flags;
  }
}

using SartContinued = support::OnEachDevice;

TEST_P(SartContinued, EqualsOneLongerRunToTheBit) {
  const reference::Sart method{50, 40,    60,
                               1,  false, reference::vectors_of(support::even_angles(12, 180), {})};
  support::write_tiff("sino.tif", support::noisy_sinograms(method, 18));
  const std::string line =
      "asterism sart -i sino.tif --sinogram --center 30 --size 50,40 --min 0.1 --order random ";
  const double residual = residuals_in(run_there(line + "--iterations 36 -o whole.tif")).back();
  for (const char* name : {"part.tif", "part.h5", "part.mrc", "parts/"}) {
    run_there(fmt::format("{} --iterations 17 -o {}", line, name));
    const std::string out =
        run_there(fmt::format("{} --iterations 19 --start {} -o rest.tif", line, name));
    EXPECT_TRUE(read_tiff("rest.tif").values == read_tiff("whole.tif").values) << name;
    EXPECT_EQ(residuals_in(out).back(), residual) << name;
  }
}

ON_EACH_DEVICE(SartContinued);

}  // namespace
