#pragma once

#include "detector/surface.hpp"

// The surfaces that are no even grid.
namespace asterism::detector {

/// A detector as frames of one shape show it, and the sample before it. Lengths are metres.
struct Mounting {
  Construction parts;
  Pair shape;
  std::array<double, 2> poni{};
  double distance = 0;
};

using SharedSurface = std::shared_ptr<const PixelSurface>;

SharedSurface spline_surface(const Mounting& mounting);
SharedSurface offset_surface(const Mounting& mounting);
/// Of a named detector whose pixels all have their corners on the lines of their row and column.
SharedSurface ruled_surface(const Mounting& mounting);
/// Of a named detector with hexagonal pixels.
SharedSurface honeycomb_surface(const Mounting& mounting);
/// Of the corners in a detector's file.
SharedSurface table_surface(const Mounting& mounting);

/// The size that such a file states, or else that of a pixel in its table.
std::array<double, 2> pixel_of(const io::DetectorDefinition& definition,
                               const std::filesystem::path& file);

/// Where a point of a pixel lies, in halves of a pixel from its top left corner.
constexpr std::array<std::size_t, 2> halves_to(PixelPoint point) {
  constexpr std::array<std::array<std::size_t, 2>, 5> halves = {
      {{1, 1}, {0, 0}, {2, 0}, {2, 2}, {0, 2}}};
  return halves.at(static_cast<std::size_t>(point));
}

}  // namespace asterism::detector
