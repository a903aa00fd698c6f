#pragma once

#include "detector/detector.hpp"

namespace asterism::detector {

/// A flat detector that stands square to the beam. Lengths are metres.
struct DetectorPlacement {
  double distance;
  double pixel_size;
  /// Column and row, where the first pixel's centre is 0.
  std::array<double, 2> beam;
  std::optional<double> wavelength;
  /// Of x along a row and y down a column: -1 if the frames are stored the other way round.
  std::array<double, 2> directions = {1, 1};

  [[nodiscard]] double focus() const { return distance / pixel_size; }

  /// The longest ray to a detector of this size, over the distance. The sphere packs pixels closer
  /// by that.
  [[nodiscard]] double stretch(int width, int height) const;
};

/// Refuses parallax, pixels that are no even grid of squares and, with this advice, a tilt.
DetectorPlacement placement_of(const Poni& poni, const Detector& detector, int width, int height,
                               std::string_view advice = {});

}  // namespace asterism::detector
