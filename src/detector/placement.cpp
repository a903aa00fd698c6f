#include "detector/placement.hpp"

#include <algorithm>
#include <cmath>

#include "base/fail.hpp"

namespace asterism::detector {

double DetectorPlacement::stretch(int width, int height) const {
  const auto [x, y] = beam;
  return std::hypot(std::max(x + 1, width - x), std::max(y + 1, height - y), focus()) / focus();
}

std::array<double, 2> normal_incidence_on(const EvenGrid& grid) {
  return {-grid.origin[1] / grid.step[1] - 0.5, -grid.origin[0] / grid.step[0] - 0.5};
}

bool is_tilted(const Poni& poni, const Detector& detector, int width, int height) {
  constexpr double tolerated_pixels = 0.05;
  const double lever = std::hypot(poni.distance / detector.pixel[1], width, height);
  return std::ranges::any_of(
      poni.rotation, [&](double turn) { return std::abs(turn) * lever > tolerated_pixels; });
}

std::optional<DetectorPlacement> find_placement(const Poni& poni, const Detector& detector,
                                                int width, int height) {
  const std::optional<EvenGrid> grid = surface_of(poni, detector, width, height)->even_grid();
  if (!grid || poni.parallax || is_tilted(poni, detector, width, height)) return std::nullopt;
  const auto [down, along] = grid->step;
  if (std::abs(std::abs(down / along) - 1) > 1e-6) return std::nullopt;
  return DetectorPlacement{poni.distance,
                           std::abs(along),
                           normal_incidence_on(*grid),
                           {std::copysign(1, along), std::copysign(1, down)}};
}

DetectorPlacement placement_of(const Poni& poni, const Detector& detector, int width, int height) {
  const std::optional<DetectorPlacement> placement = find_placement(poni, detector, width, height);
  if (!placement) {
    fail_input(
        "{} has a tilt, parallax, or pixels that are no even grid of squares; expected a plain "
        "detector that stands square to the beam",
        poni.name);
  }
  return *placement;
}

}  // namespace asterism::detector
