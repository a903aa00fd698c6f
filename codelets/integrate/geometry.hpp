#pragma once

#include <array>
#include <cstddef>

namespace asterism::integrate {

/// What a radial unit measures.
enum class Quantity { two_theta, sine_of_theta, sine_squared, inverse_sine, radius };

/// A flat detector as a PONI file places it. Lengths are metres; pairs are for rows, then columns.
struct RadialGeometry {
  /// The distance from the point of normal incidence is origin + step * index.
  std::array<double, 2> origin;
  std::array<double, 2> step;
  double distance;
  /// From those two distances and `distance` to the laboratory's x, y and z.
  std::array<std::array<double, 3>, 3> rotation;
  /// For parallax: the sensor's attenuation per metre, or 0, and its thickness.
  double attenuation;
  double thickness;

  Quantity quantity;
  /// From the quantity, in radians or metres, to the unit.
  double scale;

  bool corrects_solid_angle;
  bool corrects_polarization;
  double polarization;
};

/// Points along a row of the detector, a pixel apart. Pixel (i, j) covers i to i + 1, j to j + 1.
struct Points {
  double row;
  double first_column;
  std::size_t count;
};

/// Results are written in whole vectors of up to this many.
inline constexpr std::size_t widest_vector = 8;

/// `chi` is in degrees, and may be null.
void locate(const RadialGeometry& geometry, const Points& points, double* radial, double* chi);

/// The solid angle times the polarisation factor, as far as they are corrected.
void find_responses(const RadialGeometry& geometry, const Points& points, double* responses);

}  // namespace asterism::integrate
