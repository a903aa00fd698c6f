#pragma once

#include <array>
#include <cstddef>

#include "detector/surface.hpp"
#include "detector/units.hpp"

namespace asterism::detector {

/// A detector in the laboratory, and what is to be known of its pixels. Lengths are metres.
struct RadialGeometry {
  std::shared_ptr<const PixelSurface> surface;
  /// From the sample to the point of normal incidence.
  double distance;
  /// From the surface's axes to the laboratory's x, y and z.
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

/// With the solid angle corrected, and the polarisation not. The unit may need a wavelength.
RadialGeometry make_geometry(const Poni& poni, const Detector& detector, int width, int height,
                             const Unit& unit);

/// Results are written in whole vectors of up to this many.
inline constexpr std::size_t widest_vector = 8;

/// With a point at (x, y, z) in the laboratory, tan 2θ = sqrt(x² + y²) / z and tan chi = y / x.
/// `chi` is in degrees, and may be null. The run may have any length.
void locate(const RadialGeometry& geometry, const PixelRun& run, double* radial, double* chi);

/// The solid angle times the polarisation factor, as far as they are corrected. For a pixel at r
/// with the normal n, they are distance² (r . n) / |r|³ and
/// (1 + (z² - polarization (x² - y²)) / |r|²) / 2.
void find_responses(const RadialGeometry& geometry, const PixelRun& run, double* responses);

}  // namespace asterism::detector
