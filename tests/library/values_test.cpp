// Values in the options, in place of files and variables.

#include "asterism/sart.hpp"
#include "asterism/tuning.hpp"
#include "base/scoped_variables.hpp"
#include "io/beamline/poni.hpp"
#include "support/jobs/array_jobs.hpp"

namespace {

class Values : public testing::Test {
 protected:
  template <class Action>
  static void expect_refusal(const std::string& part, Action action) {
    EXPECT_THAT(support::message_of<asterism::InputError>(action), testing::HasSubstr(part));
  }

  support::Scratch scratch_;
  asterism::Runtime runtime_;
};

TEST_F(Values, ACalibrationGivesTheCurvesOfItsFile) {
  support::IntegrateJob job;
  job.options.frames.inputs = {job.frames.all()};
  job.options.monitor = asterism::Array(job.method.monitor);
  asterism::Poni& poni = job.options.calibration.emplace(asterism::io::read_poni("setup.poni"));
  expect_refusal("`calibration` and `poni`", [&] { integrate_frames(runtime_, job.options); });
  job.options.poni.clear();
  EXPECT_LT(job.error_of(integrate_frames(runtime_, job.options)), 1e-5);
  poni.distance = 0;
  expect_refusal("calibration.distance is 0", [&] { integrate_frames(runtime_, job.options); });
}

TEST_F(Values, ACalibrationPlacesTheDetectorOfARegridding) {
  const support::RegridJob job;
  const double pixel = job.method.pixel_size;
  asterism::RegridOptions options = job.options;
  options.frames.inputs = {job.frames.all()};
  options.angles = asterism::Array(job.method.angles);
  options.distance = options.pixel_size = std::nullopt;
  options.beam.reset();
  options.calibration = {
      .pixel = {pixel, pixel},
      .distance = job.method.distance,
      .poni = {(job.method.beam_y + 0.5) * pixel, (job.method.beam_x + 0.5) * pixel}};
  job.expect_right(regrid_frames(runtime_, options));
}

TEST_F(Values, AnOrderOfViewsGivesTheSlicesOfItsFile) {
  const std::vector<double> sinogram = support::random_stack(16, 5, 1, 0, 9).values;
  asterism::SartOptions options{
      .scan = {.input = asterism::Array(sinogram, 16, 5), .overall_angle = 180, .sinograms = true},
      .centre = 8};
  const std::vector<float> golden = reconstruct_sart(runtime_, options).values;
  options.view_order = {4, 4, 1, 0, 3};
  const std::vector<float> given = reconstruct_sart(runtime_, options).values;
  EXPECT_NE(given, golden);
  options.view_order = {5};
  expect_refusal("`view_order`", [&] { reconstruct_sart(runtime_, options); });
  support::write_file("order.txt", "4 4 1 0 3\n");
  options.view_order.clear();
  options.order = asterism::ViewOrder::from_file;
  options.order_file = "order.txt";
  EXPECT_EQ(reconstruct_sart(runtime_, options).values, given);
}

TEST_F(Values, AnFscCurveGivesTheMapOfItsFile) {
  support::FourierJob job;
  job.options.input = job.images.all();
  job.options.particles = job.particles;
  std::string table = "data_fsc\nloop_\n_rlnSpectralIndex\n_rlnGoldStandardFsc\n";
  for (int shell = 0; shell <= 10; ++shell)
    table += fmt::format("{} {}\n", shell, job.options.fsc.emplace_back(1 - shell / 10.0));
  const std::vector<float> given = reconstruct_fourier(runtime_, job.options).values;
  EXPECT_GT(job.error_of(given), 0.1);
  job.options.fsc.pop_back();
  expect_refusal("each shell from 0 to 10", [&] { reconstruct_fourier(runtime_, job.options); });
  job.options.fsc.clear();
  job.options.fsc_curve = "fsc.star";
  support::write_file("fsc.star", table);
  EXPECT_LT(support::relative_error(given, reconstruct_fourier(runtime_, job.options).values),
            1e-5);
}

TEST_F(Values, OpticsGroupsAberrationsAndBFactorsGiveTheReferenceMap) {
  const reference::Group second{.pixel = 3.2,
                                .kilovolts = 200,
                                .tilt = {0.8, -0.5},
                                .odd = {0.5, -0.3, 40, 0, 0, -30},
                                .even = {0.1, 3, 0, -2, 90, 0, 0, 60, -50},
                                .magnification = {1.01, 0.004, -0.003, 0.99}};
  reference::Scene scene = reference::random_scene({reference::Group(), second}, 24);
  asterism::FourierOptions options{.image_pixel_size = 3};
  options.optics_groups = {
      {300, 2.7, 0.1}, {200, 2.7, 0.1, second.pixel, second.tilt, {}, {}, second.magnification}};
  std::ranges::copy(second.odd, options.optics_groups[1].odd_zernike.begin());
  std::ranges::copy(second.even, options.optics_groups[1].even_zernike.begin());
  std::vector<double> pixels;
  for (reference::Shot& shot : scene.shots) {
    shot.flip = false;
    options.particles.push_back({shot.angles[0], shot.angles[1], shot.angles[2], shot.shift[0],
                                 shot.shift[1], shot.defocus_u, shot.defocus_v, shot.defocus_angle,
                                 shot.phase_shift, shot.weight, 0, static_cast<int>(shot.group),
                                 shot.b_factor, shot.scale});
    pixels.insert(pixels.end(), shot.pixels.begin(), shot.pixels.end());
  }
  options.input = asterism::Array(pixels, 20, 20);
  EXPECT_LT(support::relative_error(reconstruct_fourier(runtime_, options).values,
                                    reference::reconstruct(scene, {.weights = true}).values),
            1e-4);
  options.particles[3].optics_group = 2;
  expect_refusal("particle 3 has optics_group 2; expected 0 to 1",
                 [&] { reconstruct_fourier(runtime_, options); });
}

TEST_F(Values, TheRuntimeTakesItsChoicesFromTheOptionsBeforeTheVariables) {
  asterism::ScopedVariables variables;
  variables.set("STARPU_SCHED", "eager");
  variables.set("ASTERISM_DEVICE", "cuda");
  asterism::Runtime chosen({.device = asterism::DeviceKind::cpu,
                            .scheduler = "lws",
                            .memory_limit = 300 << 20,
                            .cache_folder = "own_models"});
  const std::string text = describe_runtime(chosen);
  for (const char* line : {"scheduler   lws", "300 MiB (`memory_limit`)", "models      own_models",
                           "gpu         none"})
    EXPECT_THAT(text, testing::HasSubstr(line));
  expect_refusal("`scheduler` is 'fast'", [] { asterism::Runtime({.scheduler = "fast"}); });
}

}  // namespace
