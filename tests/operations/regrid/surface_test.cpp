// Pixels that are no even grid.

#include "operations/regrid/executor.hpp"
#include "pipeline/pipeline.hpp"
#include "support/inputs/distortion_files.hpp"
#include "support/jobs/small_series.hpp"

namespace {

using asterism::detector::PixelSurface;
using reference::Triple;

// From column 20 on, a module that lies apart from the first and leans against it.
Triple bent(int column, Triple place) {
  if (column < 20) return place;
  return {place[0] + 0.1 * place[1], place[1] + 2.3e-4, 0.4 * place[1] - 0.2 * place[0] + 5e-4};
}

class BentSurface : public PixelSurface {
 public:
  explicit BentSurface(std::shared_ptr<const PixelSurface> flat) : flat_(std::move(flat)) {}

  void locate(const asterism::detector::PixelRun& run,
              asterism::detector::RunVectors& places) const override {
    flat_->locate(run, places);
    for (std::size_t i = 0; i < run.count; ++i) {
      const Triple place =
          bent(static_cast<int>(run.first_column + i), {places[0][i], places[1][i], 0});
      for (std::size_t axis = 0; axis < 3; ++axis) places[axis][i] = place[axis];
    }
  }

  [[nodiscard]] bool shares_corners() const override { return false; }

 private:
  std::shared_ptr<const PixelSurface> flat_;
};

struct BentProblem : asterism::regrid::Problem {
  BentProblem(asterism::runtime::Run& run, const asterism::RegridOptions& given)
      : Problem(run, given) {
    instrument.rays.surface = std::make_shared<BentSurface>(instrument.rays.surface);
    place_samples(run);
  }
};

using Surfaces = support::FixtureOnEachDevice<support::SmallSeries>;

ON_EACH_DEVICE(Surfaces);

TEST_P(Surfaces, EachModuleHasItsOwnCorners) {
  method.calibration = {55e-6, 55e-6, 0.011, 7e-4, 9e-4, 0.01, -0.02, 0.3};
  method.warp = bent;
  method.side = 48;
  support::write_file("setup.poni", method.calibration->text());
  asterism::RuntimeOptions on;
  on.device = GetParam() == "Gpu" ? asterism::DeviceKind::cuda : asterism::DeviceKind::cpu;
  asterism::Runtime runtime(on);
  asterism::pipeline::run_operation<BentProblem, asterism::regrid::Executor>(
      runtime,
      asterism::RegridOptions{.frames = {{"frames.h5"}},
                              .output = "out.cxi",
                              .angles = "angles.txt",
                              .poni = "setup.poni",
                              .side = method.side,
                              .pixel_oversampling = method.per_side,
                              .angle_oversampling = method.turns},
      {});
  expect_right_file();
}

TEST_P(Surfaces, OfASplineAndOfATableWithItsOwnDarkAndFlat) {
  method.calibration = {50e-6, 40e-6, 0.011, 7e-4, 9e-4, 0, 0, 0};
  method.side = 48;
  const std::string line = command() + "-i frames.h5 --angles angles.txt ";
  const std::string text = method.calibration->text();
  const auto describe = [&](const std::string& detector) {
    support::write_file("setup.poni", detector + "\n" + text.substr(text.find("Distance")));
  };
  support::write_file("a.spline", support::format_linear_spline(27, 37, 1.5, 0.125));
  describe("SplineFile: a.spline");
  method.warp = [](int, Triple place) {
    return Triple{place[0] + 1.5 * 50e-6 + 0.125 * (place[0] + 7e-4),
                  place[1] + 1.5 * 40e-6 + 0.125 * (place[1] + 9e-4), 0};
  };
  support::run_ok(line);
  expect_right_file();
  support::expect_refusal(line + "--beam 3,4", {"no flat, even grid", "--beam"});
  support::expect_refusal(line + "--pixel-size 5e-5", {"no flat, even grid", "--pixel-size"});

  method.warp = {};
  use_corrections();
  method.monitor.clear();
  support::save_detector("a.h5", {{"pixel_corners", support::even_corners(27, 37, {50e-6, 40e-6})},
                                  {"darkcurrent", {{27, 37}, method.dark}},
                                  {"flatfield", {{27, 37}, method.flat}}});
  describe("Detector: a.h5");
  support::run_ok(line);
  expect_right_file();
  method.dark = method.flat;
  support::run_ok(line + "--dark flat.tif");
  expect_right_file();

  support::save_detector("b.h5",
                         {{"pixel_size", {{2}, {50e-6, 40e-6}}}, {"shape", {{2}, {27, 37}}}});
  describe("Detector: b.h5");
  support::expect_refusal(line + "--pixel-size 7e-5", {"--pixel-size is 7e-05", "fixes it"});
  method.dark = method.flat = {};
  support::run_ok(line + "--beam 22,13.5");
  expect_right_file();
}

TEST(DetectorSurveys, RefuseAPixelWithoutADirectionUnlessItIsMasked) {
  struct LostPixel : BentSurface {
    using BentSurface::BentSurface;
    void locate(const asterism::detector::PixelRun& run,
                asterism::detector::RunVectors& places) const override {
      BentSurface::locate(run, places);
      if (run.row == 1) places[0][2] = NAN;
    }
  };
  const asterism::Poni poni{.pixel = {1e-4, 1e-4}, .distance = 0.1};
  auto instrument =
      asterism::regrid::make_instrument({}, poni, asterism::detector::Detector(poni), 8, 8, {});
  instrument.rays.surface = std::make_shared<LostPixel>(instrument.rays.surface);
  std::vector<std::uint8_t> mask(64);
  asterism::Runtime runtime;
  const auto survey = [&] {
    return asterism::regrid::DetectorSurvey(instrument, mask, {0, 1}, runtime.engine().loop());
  };
  EXPECT_THAT(support::message_of<asterism::InputError>(survey),
              testing::HasSubstr("row 1 and column 2"));
  mask[10] = 1;
  EXPECT_NEAR(survey().pixel_radius, std::sqrt(0.5), 1e-3);
}

// At 20 keV, 450 µm of silicon move the pixels at the edge by more than one of them.
TEST_P(Surfaces, ParallaxDrawsPixelsTowardsTheNormal) {
  constexpr double distance = 0.02, attenuation = 1040, thickness = 450e-6;
  method.calibration = {55e-6, 55e-6, distance, -0.01, 9e-4,
                        0,     0,     0,        3,     12.398419843320026e-10 / 20};
  method.warp = [](int, Triple place) {
    const double entry = std::hypot(place[0], place[1]);
    double radius = entry;
    for (int round = 0; round < 20; ++round) {
      const double slant = std::atan(radius / distance);
      const double depth = attenuation * thickness / std::cos(slant);
      radius = entry - std::sin(slant) / attenuation * (1 - depth / std::expm1(depth));
    }
    return Triple{place[0] * radius / entry, place[1] * radius / entry, 0};
  };
  method.centre = method.q_of(frames, 13, 18, 0);
  const std::string line = command() + "-i frames.h5 --angles angles.txt";
  std::string text = support::replaced(method.calibration->text(), "2.1\n", "3\nParallax: True\n");
  support::write_file(
      "setup.poni",
      support::replaced(text, "\"orientation\"",
                        R"("sensor": {"material": "Si", "thickness": 450e-6}, "orientation")"));
  support::run_ok(line);
  expect_right_file();
}

}  // namespace
