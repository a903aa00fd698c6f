#pragma once

#include "detector/surface.hpp"

namespace asterism::detector {

/// A flat detector that stands square to the beam. Lengths are metres.
struct DetectorPlacement {
  double distance;
  double pixel_size;
  /// Column and row, where the first pixel's centre is 0.
  std::array<double, 2> beam;
  /// Of x along a row and y down a column: -1 if the frames are stored the other way round.
  std::array<double, 2> directions = {1, 1};

  [[nodiscard]] double focus() const { return distance / pixel_size; }

  /// The longest ray to a detector of this size, over the distance. The sphere packs pixels closer
  /// by that.
  [[nodiscard]] double stretch(int width, int height) const;
};

/// The column and row at which the grid's normal passes through the sample.
std::array<double, 2> normal_incidence_on(const EvenGrid& grid);

/// Whether its rotations can move a pixel by a twentieth of its size.
bool is_tilted(const Poni& poni, const Detector& detector, int width, int height);

/// Nothing if there is a tilt or parallax, or if the pixels are no even grid of squares.
std::optional<DetectorPlacement> find_placement(const Poni& poni, const Detector& detector,
                                                int width, int height);

/// The same, but it refuses those.
DetectorPlacement placement_of(const Poni& poni, const Detector& detector, int width, int height);

}  // namespace asterism::detector
