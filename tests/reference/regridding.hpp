#pragma once

#include <string>

#include "reference/integration.hpp"

// Regridding in double precision, straight from the formulas of docs/guide/regrid.md.

namespace reference {

struct Volume {
  /// As [z][y][x]; NaN where the count is 0.
  std::vector<double> means;
  std::vector<double> counts;
};

/// x, y and z.
using Triple = std::array<double, 3>;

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

  std::vector<double> dark;
  std::vector<double> flat;
  /// Empty, or a value for each frame.
  std::vector<double> monitor;

  /// In place of the first four members.
  std::optional<Calibration> calibration;
  /// Moves a point of the pixel in a column, given in metres down, along and beyond the PONI.
  std::function<Triple(int column, Triple)> warp;
  /// The axis and the degrees of each circle, from the outermost.
  std::vector<std::pair<std::string, double>> arm;
  Triple axis = {0, -1, 0};
  /// In place of `side` and `scale`, along x, y and z. The last two are in 1/Å, and need a
  /// calibration.
  std::optional<std::array<int, 3>> size;
  std::optional<Triple> voxel_size;
  std::optional<Triple> centre;

  /// All but the angles, their step, the mask and the corrections. The calibration is setup.poni.
  [[nodiscard]] std::string flags() const;
  [[nodiscard]] Volume regrid(const Stack& frames) const;
  /// In 1/Å, of a place in the frames at this angle. The first pixel's centre is 0, 0.
  [[nodiscard]] Triple q_of(const Stack& frames, double row, double column, double angle) const;
};

}  // namespace reference
