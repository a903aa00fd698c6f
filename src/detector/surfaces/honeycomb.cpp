#include "detector/surfaces/polygons.hpp"

namespace asterism::detector {
namespace {

/// Regular hexagons with their tips up and down. Every second row begins half a pixel further
/// along.
struct HoneycombCorners {
  /// From row to row, and from pixel to pixel.
  std::array<double, 2> steps;

  Vector3 operator()(std::size_t row, std::size_t column, std::size_t corner) const {
    constexpr std::array<std::size_t, 6> thirds_down = {0, 1, 3, 4, 3, 1};
    constexpr std::array<std::size_t, 6> halves_along = {1, 2, 2, 1, 0, 0};
    return {steps[0] * static_cast<double>(3 * row + thirds_down[corner]) / 3,
            steps[1] * static_cast<double>(2 * column + row % 2 + halves_along[corner]) / 2, 0};
  }
};

}  // namespace

SharedSurface honeycomb_surface(const Mounting& mounting) {
  return std::make_shared<HexagonSurface<HoneycombCorners>>(
      mounting, HoneycombCorners{mounting.parts.unbinned_pixel}, true);
}

}  // namespace asterism::detector
