#include "detector/placement.hpp"

#include <fmt/ranges.h>

#include <cmath>

#include "base/fail.hpp"
#include "detector/surface.hpp"

namespace asterism::detector {

double DetectorPlacement::stretch(int width, int height) const {
  const auto [x, y] = beam;
  return std::hypot(std::max(x + 1, width - x), std::max(y + 1, height - y), focus()) / focus();
}

DetectorPlacement placement_of(const Poni& poni, const Detector& detector, int width, int height,
                               std::string_view advice) {
  const std::optional<EvenGrid> grid = surface_of(poni, detector, width, height)->even_grid();
  if (!grid)
    fail_input("{} has pixels that are no flat, even grid; regridding needs one", poni.name);
  const auto [down, along] = detector.pixel;
  if (std::abs(down / along - 1) > 1e-6)
    fail_input("{} has pixels of {} x {} m; regridding needs square ones", poni.name, down, along);
  if (poni.parallax) fail_input("{} corrects parallax, which regridding does not", poni.name);
  constexpr double tolerated_pixels = 0.05;
  const double lever = std::hypot(poni.distance / along, width, height);
  if (std::ranges::any_of(poni.rotation,
                          [&](double turn) { return std::abs(turn) * lever > tolerated_pixels; })) {
    fail_input("{} has the rotations {} rad; regridding needs an untilted detector{}", poni.name,
               fmt::join(poni.rotation, ", "), advice);
  }
  const auto [origin, step] = *grid;
  return {poni.distance,
          along,
          {-origin[1] / step[1] - 0.5, -origin[0] / step[0] - 0.5},
          poni.wavelength,
          {std::copysign(1, step[1]), std::copysign(1, step[0])}};
}

}  // namespace asterism::detector
