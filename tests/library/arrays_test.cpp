// Calls on the caller's memory, whole and in batches, against the references.

#include <thread>

#include "asterism/sart.hpp"
#include "asterism/tuning.hpp"
#include "base/scoped_variables.hpp"
#include "runtime/machine/environment.hpp"
#include "support/jobs/array_jobs.hpp"
#include "support/jobs/sart_problem.hpp"

namespace {

using asterism::Array;
using asterism::InputError;
using support::some_of;
using testing::HasSubstr;

class Arrays : public support::OnEachDevice {
 protected:
  void SetUp() override {
    OnEachDevice::SetUp();
    asterism::ScopedVariables variables;
    variables.set("ASTERISM_DEVICE", GetParam() == "Gpu" ? "cuda" : "cpu");
    owner_ = std::make_unique<asterism::Runtime>();
  }

  asterism::Runtime& runtime() { return *owner_; }

  template <class Action>
  static void expect_refusal(const std::string& part, Action action) {
    EXPECT_THAT(support::message_of<InputError>(action), HasSubstr(part));
  }

 private:
  std::unique_ptr<asterism::Runtime> owner_;
};

ON_EACH_DEVICE(Arrays);

TEST_P(Arrays, FourierTakesImagesAndReturnsMaps) {
  support::FourierJob job;
  job.options.input = job.images.all();
  job.options.particles = job.particles;
  job.options.half_maps = true;
  const asterism::FourierResult result = reconstruct_fourier(runtime(), job.options);
  EXPECT_LT(job.error_of(result.values), 1e-4);
  EXPECT_THAT(support::files_in("."), testing::IsEmpty());

  job.options.half_maps = false;
  job.options.subset = 2;
  job.options.output = "half.mrc";
  EXPECT_THAT(reconstruct_fourier(runtime(), job.options).values, testing::IsEmpty());
  EXPECT_LT(support::relative_error(result.halves[1], support::read_cube("half.mrc").values), 1e-5);

  job.options.checkpoint.file = "run.ckpt";
  expect_refusal("input in files", [&] { reconstruct_fourier(runtime(), job.options); });
}

TEST_P(Arrays, FourierTakesBatchesAndOutlivesABadOne) {
  support::FourierJob job;
  job.options.batch_size = 5;
  asterism::FourierStream stream(runtime(), job.options, 20);
  stream.add(job.images.some(0, 0), {});
  expect_refusal("no particle", [&] { stream.finish(); });
  stream.add(job.images.some(7, 17), some_of(job.particles, 7, 17));
  expect_refusal("each of 2 particles",
                 [&] { stream.add(job.images.some(0, 3), some_of(job.particles, 0, 2)); });
  expect_refusal("shift_x", [&] { stream.add(job.images.some(0, 1), {{.shift_x = NAN}}); });
  std::vector<float> batch = some_of(job.images.values, 0, 7 * 400);
  const float good = std::exchange(batch.back(), INFINITY);
  expect_refusal("particle 6 holds inf", [&] {
    stream.add({batch, 20, 20}, some_of(job.particles, 0, 7));
  });
  batch.back() = good;
  stream.add({batch, 20, 20}, some_of(job.particles, 0, 7));
  std::ranges::fill(batch, NAN);

  const asterism::FourierResult result = stream.finish();
  EXPECT_EQ(result.particles, 24);
  EXPECT_LT(job.error_of(result.values), 1e-4);
  expect_refusal("no more calls", [&] { stream.finish(); });
  expect_refusal("no particle",
                 [&] { asterism::FourierStream(runtime(), job.options, 20).finish(); });
}

TEST_P(Arrays, FourierRefusesACtfThatWasNeverFilledIn) {
  support::FourierJob job;
  job.options.input = job.images.all();
  job.options.particles.resize(support::FourierJob::count);
  job.options.optics = {.kilovolts = 300};
  expect_refusal("all 0, and so is the CTF", [&] { reconstruct_fourier(runtime(), job.options); });
}

TEST_P(Arrays, ATemporaryIsKeptAndAVariableIsNotCopied) {
  support::BackprojectJob job;
  job.options.scan.input = job.views.all();
  EXPECT_EQ(job.options.scan.input.array->data, job.views.values.data());
  job.options.scan.angles = Array(std::vector(job.scan.angles));
  // It would take the freed memory.
  const std::vector<double> other(job.scan.angles.size(), 7);
  EXPECT_LT(job.error_of(backproject_scan(runtime(), job.options).values), 1e-5);
}

TEST(Runtimes, CanLeaveEveryGpuAlone) {
  EXPECT_THROW(asterism::Runtime({.gpus = {0}, .use_gpus = false}), InputError);
  asterism::Runtime runtime({.use_gpus = false});
  EXPECT_THAT(describe_runtime(runtime), HasSubstr("gpu         none"));
}

TEST_P(Arrays, BackprojectTakesViewsAndReturnsSlices) {
  support::BackprojectJob job;
  job.options.scan.input = job.views.all();
  EXPECT_LT(job.error_of(backproject_scan(runtime(), job.options).values), 1e-5);
  job.options.scan.input = Array(job.views.values, 24, 71);
  expect_refusal("whole images of 24 x 71", [&] { backproject_scan(runtime(), job.options); });
}

TEST_P(Arrays, TheFourierMethodTakesNoStream) {
  support::BackprojectJob job;
  job.options.method = asterism::BackprojectMethod::fourier;
  expect_refusal("`method", [&] {
    asterism::BackprojectStream(runtime(), job.options, job.views.shape(), job.count);
  });
}

TEST_P(Arrays, ALargeDirectRunNamesTheFourierMethod) {
  const std::vector<std::uint8_t> views(std::size_t{900} * 32 * 1024, 1);
  for (const double tilt : {90, 60}) {
    std::string log;
    bool has_begun = false;
    const asterism::BackprojectOptions options{.scan = {.input = asterism::Array(views, 1024, 32),
                                                        .overall_angle = 180,
                                                        .signal = asterism::Signal::line_integrals},
                                               .centre_x = 512,
                                               .lamino_angle = tilt};
    asterism::RunOptions run;
    run.log = [&](asterism::LogLevel, std::string_view line) { log += line; };
    run.progress = [&](const asterism::Progress&) { has_begun = true; };
    run.cancel = [&] { return has_begun; };
    EXPECT_THROW(backproject_scan(runtime(), options, run), asterism::Cancelled);
    EXPECT_EQ(log.find("`method = fourier`") != std::string::npos, tilt == 90) << log;
  }
}

TEST_P(Arrays, BackprojectTakesBatchesInAnyOrder) {
  support::BackprojectJob job;
  for (const double tilt : {90, 60}) {
    job.options.lamino_angle = tilt;
    asterism::BackprojectStream stream(runtime(), job.options, job.views.shape(), job.count);
    stream.add(41, job.views.some(41, 109));
    expect_refusal("view 41 has come before", [&] { stream.add(40, job.views.some(40, 2)); });
    expect_refusal("expected views 0 to 149", [&] { stream.add(150, job.views.some(0, 1)); });
    expect_refusal("in uint16", [&] { stream.add(0, job.flats.all()); });
    stream.add(0, job.views.some(0, 1));
    stream.add(1, job.views.some(1, 40));
    const std::vector<float> slices = stream.finish().values;

    asterism::BackprojectOptions whole = job.options;
    whole.scan.input = job.views.all();
    const std::vector<float> expected = backproject_scan(runtime(), whole).values;
    EXPECT_LT(support::relative_error(slices, expected), 1e-5) << tilt;
  }
  job.options.output = "out.tif";
  asterism::BackprojectStream stream(runtime(), job.options, job.views.shape(), job.count);
  stream.add(0, job.views.some(0, 149));
  expect_refusal("view 149 has come 0 times", [&] { stream.finish(); });
  EXPECT_THAT(support::files_in("."), testing::IsEmpty());
  stream.add(149, job.views.some(0, 0));
  stream.add(149, job.views.some(149, 1));
  EXPECT_EQ(stream.finish().slices, 70);
}

TEST_P(Arrays, SartTakesEveryImageAndItsVectors) {
  const reference::Sart method{
      .columns = 20,
      .rows = 18,
      .rays = 24,
      .views = reference::vectors_of(support::even_angles(12, 180), {.shift = 0.7})};
  const support::Stack sinograms = support::noisy_sinograms(method, 3);
  const support::Stack start = support::random_stack(20, 18, 3, 0, 9, 0.125);
  const support::Stack mask = support::random_stack(20, 18, 1, 0, 3);
  support::write_tiff("sino.tif", sinograms);
  support::write_tiff("start.tif", start);
  support::write_tiff("mask.tif", mask);
  support::write_vectors("vectors.txt", method.views);
  run_there(
      "asterism sart -i sino.tif --sinogram --geometry parallel_vec --vectors vectors.txt --size "
      "20,18 --start start.tif --mask mask.tif -o out.tif");

  std::vector<double> vectors;
  for (const reference::Vectors& view : method.views)
    vectors.insert(vectors.end(), view.begin(), view.end());
  const asterism::SartResult result = reconstruct_sart(
      runtime(), {.scan = {.input = Array(sinograms.values, 24, 12), .sinograms = true},
                  .geometry = asterism::SartGeometry::parallel_vec,
                  .vectors = Array(vectors),
                  .size = std::array{20, 18},
                  .mask = Array(mask.values, 20, 18),
                  .start = Array(start.values, 20, 18)});
  EXPECT_LT(support::relative_error(result.values, support::read_tiff("out.tif").values), 1e-6);
}

TEST_P(Arrays, IntegrateTakesFramesWholeOrInBatches) {
  support::IntegrateJob job;
  asterism::IntegrateStream stream(runtime(), job.options, job.frames.shape(),
                                   {.report = "report.json", .preview = "first.png"});
  for (const auto& [first, count] : {std::pair(3, 1), {10, 140}, {0, 9}}) {
    const asterism::IntegrateResult result =
        stream.add(job.frames.some(first, count), some_of(job.method.monitor, first, count));
    EXPECT_EQ(result.frames, count);
    EXPECT_LT(job.error_of(result, first), 1e-6);
    expect_refusal("finite", [&] { stream.add(job.frames.some(0, 1), {NAN}); });
  }
  EXPECT_EQ(stream.add(job.frames.some(0, 0)).frames, 0);
  stream.finish();
  EXPECT_THAT(support::files_in("."),
              testing::ElementsAre(HasSubstr("first.png"), HasSubstr("report.json"),
                                   HasSubstr("setup.poni")));

  job.options.frames.inputs = {job.frames.all()};
  job.options.monitor = Array(job.method.monitor);
  const asterism::IntegrateResult result = integrate_frames(runtime(), job.options);
  EXPECT_EQ(result.frames, job.count);
  EXPECT_LT(job.error_of(result), 1e-6);
}

TEST_P(Arrays, IntegrateGivesTheCentresOfItsBins) {
  support::IntegrateJob job;
  job.options.frames.inputs = {job.frames.some(0, 1)};
  job.options.radial_bins = 4;
  job.options.radial_range = {2, 10};
  const asterism::IntegrateResult curve = integrate_frames(runtime(), job.options);
  // As in pyFAI, the last edge lies a float's rounding beyond the range.
  const auto near = [](const std::vector<double>& centres) {
    return testing::Pointwise(testing::DoubleNear(2e-5), centres);
  };
  EXPECT_THAT(curve.radial, near({3, 5, 7, 9}));
  EXPECT_THAT(curve.azimuthal, testing::IsEmpty());

  job.options.azimuthal_bins = 3;
  job.options.azimuth_range = {-90, 90};
  EXPECT_THAT(integrate_frames(runtime(), job.options).azimuthal, near({-60, 0, 60}));
}

TEST_P(Arrays, RegridTakesFramesWholeOrInBatches) {
  support::RegridJob job;
  asterism::RegridStream stream(runtime(), job.options, job.frames.shape());
  stream.add(job.frames.some(3, 87), some_of(job.method.angles, 3, 87));
  expect_refusal("1 angles", [&] { stream.add(job.frames.some(0, 3), {0}); });
  stream.add(job.frames.some(0, 0), {});
  asterism::RegridStream moved = std::move(stream);
  moved.add(job.frames.some(0, 3), some_of(job.method.angles, 0, 3));
  job.expect_right(moved.finish());

  job.options.frames.inputs = {job.frames.all()};
  job.options.angles = Array(job.method.angles);
  job.expect_right(regrid_frames(runtime(), job.options));
}

TEST_P(Arrays, RegridTakesAMonitorWithEveryBatchOrWithNone) {
  support::RegridJob job;
  job.method.monitor = support::random_stack(job.count, 1, 1, 0, 9).values;
  job.method.axis = {1, 0, 0};
  job.options.axis = "x+";
  const auto add = [&](asterism::RegridStream& stream, int first, int count) {
    stream.add(job.frames.some(first, count), some_of(job.method.angles, first, count),
               some_of(job.method.monitor, first, count));
  };
  asterism::RegridStream stream(runtime(), job.options, job.frames.shape());
  expect_refusal("monitor has 2 values", [&] { stream.add(job.frames.some(0, 1), {0}, {1, 1}); });
  expect_refusal("finite", [&] { stream.add(job.frames.some(0, 1), {0}, {NAN}); });
  expect_refusal("has 0 values", [&] { stream.add(job.frames.some(0, 0), {}, {1}); });
  add(stream, 0, 70);
  expect_refusal("others have none", [&] { stream.add(job.frames.some(0, 1), {0}); });
  add(stream, 70, 20);
  job.expect_right(stream.finish());

  const auto start = [&] { asterism::RegridStream(runtime(), job.options, job.frames.shape()); };
  job.options.arm = "x+:40";
  job.options.wavelength = 1;
  expect_refusal("cannot see what its scan will cover", start);
  job.options.centre = {0, -4, -1.5};
  start();
  job.options.find_centre = true;
  expect_refusal("both given and to be found", start);
  job.options.shape = {3, 4, 5};
  expect_refusal("`shape` are both given", start);
  job.options.monitor = Array(job.method.monitor);
  expect_refusal("monitor from add()", start);
}

TEST(RegridStreams, NeedRoomForAThirdSumOnlyWithAMonitor) {
  support::RegridJob job;
  job.options.side = 256;
  asterism::Runtime runtime({.use_gpus = false, .memory_limit = 300 << 20});
  job.options.output = "out.npy";
  const support::Scratch scratch;
  const auto add = [&](const std::vector<double>& monitor) {
    asterism::RegridStream(runtime, job.options, job.frames.shape())
        .add(job.frames.some(0, 1), {0}, monitor);
  };
  add({});
  EXPECT_THAT(support::message_of<asterism::InputError>([&] { add({1}); }),
              testing::HasSubstr("as a stream with a monitor"));
}

TEST_P(Arrays, AStreamUsesNoProcessorBetweenBatchesAndLetsOtherJobsRun) {
  const support::RegridJob job;
  const support::FourierJob other;
  asterism::RegridOptions options = job.options;
  options.output = "out.cxi";
  asterism::RegridStream stream(runtime(), options, job.frames.shape());
  stream.add(job.frames.some(0, 40), some_of(job.method.angles, 0, 40));
  asterism::FourierStream(runtime(), other.options, 20).add(other.images.all(), other.particles);

  std::this_thread::sleep_for(std::chrono::milliseconds(100));
  const std::clock_t before = std::clock();
  std::this_thread::sleep_for(std::chrono::milliseconds(300));
  EXPECT_LT(static_cast<double>(std::clock() - before) / CLOCKS_PER_SEC, 0.05);

  stream.add(job.frames.some(40, 50), some_of(job.method.angles, 40, 50));
  stream.finish();
  EXPECT_LT(support::misplaced(support::read_cxi("counts"), job.method.regrid(job.stack).counts),
            2e-4);
  EXPECT_EQ(support::read_dataset("out.cxi", "/entry_1/data_1/process_1/angles"),
            job.method.angles);
}

TEST_P(Arrays, ACancelledStreamEnds) {
  const support::RegridJob job;
  bool is_cancelled = false;
  asterism::RegridStream stream(runtime(), job.options, job.frames.shape(),
                                {.cancel = [&] { return is_cancelled; }});
  is_cancelled = true;
  EXPECT_THROW(stream.add(job.frames.all(), job.method.angles), asterism::Cancelled);
  expect_refusal("no more calls", [&] { stream.add(job.frames.all(), job.method.angles); });
}

}  // namespace
