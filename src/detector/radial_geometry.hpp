#pragma once

#include <array>
#include <string_view>

#include "detector/surface.hpp"

namespace asterism::detector {

/// What a radial unit measures.
enum class Quantity { two_theta, sine_of_theta, sine_squared, inverse_sine, radius };

/// A unit of the radial axis.
struct Unit {
  /// pyFAI's.
  std::string_view name;
  /// As NeXus writes it.
  std::string_view symbol;
  Quantity quantity;
  /// The value is factor * quantity * (wavelength in Å) ^ power.
  double factor;
  int power;
};

/// In any letter case. Refuses an unknown one.
const Unit& unit_named(std::string_view name);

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

/// Sets what depends on the calibration's wavelength.
void take_wavelength(const Poni& poni, const Unit& unit, RadialGeometry& geometry);

}  // namespace asterism::detector
