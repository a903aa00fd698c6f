#pragma once

#include <string>

#include "reference/backprojection.hpp"

// Regridding in double precision, straight from the formulas of docs/guide/regrid.md.

namespace reference {

struct Volume {
  /// As [z][y][x]; NaN where the count is 0.
  std::vector<double> means;
  std::vector<double> counts;
};

struct Regridding {
  double pixel_size = 55e-6;
  double distance = 0.011;
  double beam_x = 17.3;
  double beam_y = 12.6;
  int side = 32;
  double scale = 1;
  int per_side = 3;
  int turns = 3;
  std::vector<double> angles;
  double angle_step = 7;
  /// Empty, or a value for each pixel.
  std::vector<double> mask;

  /// All but the angles, their step and the mask.
  [[nodiscard]] std::string flags() const;
  [[nodiscard]] Volume regrid(const Stack& frames) const;
};

}  // namespace reference
