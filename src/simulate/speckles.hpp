#pragma once

#include <span>

#include "detector/placement.hpp"

namespace asterism::simulate {

/// The coherent pattern of three blurred particles, which docs/regrid.md gives as a formula.
class Speckles {
 public:
  /// About `counts` photons reach a pixel at the edge of the detector.
  Speckles(const detector::DetectorPlacement& placement, int width, int height, double counts);

  /// At a point of reciprocal space, in pixels.
  [[nodiscard]] float at(float x, float y, float z) const;

  /// The mean counts of a frame at this angle in degrees.
  void expose(double angle, std::vector<float>& means) const;

 private:
  double peak_;
  float envelope_width_;
  std::vector<std::array<float, 3>> pixels_;
};

}  // namespace asterism::simulate
