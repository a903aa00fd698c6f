// A detector that is no flat grid needs nothing but a PixelSurface.

#include <gtest/gtest.h>

#include "codelets/detector/rays.hpp"
#include "codelets/integrate/outlines.hpp"

namespace {

using namespace asterism;
using detector::PixelRun;
using detector::RunVectors;

const Poni poni{
    .pixel = {1e-4, 1e-4}, .distance = 0.05, .poni = {0.002, 0.001}, .rotation = {0.1, -0.2, 0.3}};

detector::RadialGeometry flat_geometry(const Poni& calibration = poni) {
  return make_geometry(calibration, detector::Detector(calibration), 100, 16,
                       detector::unit_named("2th_deg"));
}

/// Its second module, from column 32 on, lies ten pixels further along and 1 cm further away.
class TwoModules : public detector::PixelSurface {
 public:
  explicit TwoModules(double tilt = 0) : tilt_(tilt) {}

  void locate(const PixelRun& run, RunVectors& places) const override {
    flat_->locate(run, places);
    for (std::size_t i = 0; i < run.count; ++i) {
      if (run.first_column + i < 32) continue;
      places[1][i] += 10 * 1e-4;
      places[2][i] += 0.01;
    }
  }

  void find_normals(const PixelRun& /*run*/, RunVectors& normals) const override {
    normals[0].fill(std::sin(tilt_));
    normals[1].fill(0);
    normals[2].fill(std::cos(tilt_));
  }

  [[nodiscard]] bool shares_corners() const override { return false; }

 private:
  double tilt_;
  std::shared_ptr<const PixelSurface> flat_ = flat_geometry().surface;
};

std::unique_ptr<integrate::Outlines> outlines_of(const detector::RadialGeometry& geometry) {
  auto outlines = std::make_unique<integrate::Outlines>();
  outlines->locate({{100, 16}, geometry, Splitting::full, {}}, {0, 0, 16, 64}, true);
  return outlines;
}

TEST(PixelSurface, EachModuleHasItsOwnCorners) {
  detector::RadialGeometry geometry = flat_geometry();
  geometry.surface = std::make_shared<TwoModules>();
  Poni further = poni;
  further.distance += 0.01;
  const auto found = outlines_of(geometry);
  const auto first = outlines_of(flat_geometry());
  const auto second = outlines_of(flat_geometry(further));
  for (std::size_t corner = 0; corner < 4; ++corner) {
    EXPECT_NEAR(found->radial_corners(5, 31)[corner], first->radial_corners(5, 31)[corner], 1e-12);
    EXPECT_NEAR(found->radial_corners(5, 32)[corner], second->radial_corners(5, 42)[corner], 1e-12);
    EXPECT_NEAR(found->chi_corners(15, 40)[corner], second->chi_corners(15, 50)[corner], 1e-12);
  }
}

TEST(PixelSurface, TheSolidAngleFollowsEachPixelsPlaceAndNormal) {
  detector::RadialGeometry geometry = flat_geometry();
  geometry.surface = std::make_shared<TwoModules>(0.4);
  std::array<double, 104> responses{};
  find_responses(geometry, {3, 0, 100}, responses.data());
  const double down = 3.5e-4 - 0.002;
  const double along = 100.5e-4 - 0.001;
  const double expected =
      std::pow((down * std::sin(0.4) + 0.06 * std::cos(0.4)) / std::hypot(down, along, 0.06), 3);
  EXPECT_NEAR(responses[90], expected, 1e-12);
}

}  // namespace
