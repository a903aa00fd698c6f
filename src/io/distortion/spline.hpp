#pragma once

#include <array>
#include <filesystem>
#include <vector>

namespace asterism::io {

/// A bicubic B-spline over a frame, whose arguments and values are in pixels.
struct BicubicSpline {
  /// For rows, then columns.
  std::array<std::vector<double>, 2> knots;
  /// As [column][row]. Each side is that axis's knots less 4.
  std::vector<double> coefficients;
};

/// Fit2D's description of a detector's distortion. Pairs are for rows (y), then columns (x).
struct Spline {
  /// The first and the last edge of the region in which it is valid, in pixels.
  std::array<std::array<double, 2>, 2> region;
  /// In metres.
  std::array<double, 2> pixel;
  /// What to add to a point's coordinate to find where it really is.
  std::array<BicubicSpline, 2> shifts;
};

Spline read_spline(const std::filesystem::path& path);

}  // namespace asterism::io
