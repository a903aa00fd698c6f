#pragma once

#include "asterism/regrid.hpp"
#include "base/maths/rotation.hpp"
#include "detector/placement.hpp"
#include "detector/radial_geometry.hpp"

namespace asterism::regrid {

/// The detector and the sample's axis in the laboratory, whose z is the beam. Lengths are metres.
struct Instrument {
  /// Of the frames.
  int width;
  int height;
  detector::RadialGeometry rays;
  /// The shorter side of a pixel, which is the kernels' unit of length.
  double pixel_size;
  std::optional<double> wavelength;
  /// Set if the detector is a grid of squares that stands square to the beam.
  std::optional<detector::DetectorPlacement> square;
  /// A unit vector, about which a rising angle turns the sample by the right-hand rule.
  Vector3 axis;

  /// The radius of the Ewald sphere, in pixels.
  [[nodiscard]] double focus() const { return rays.distance / pixel_size; }

  /// In 1/Å. It needs the wavelength.
  [[nodiscard]] double q_per_pixel() const;

  /// From the laboratory to the sample, when that is at this angle in degrees.
  [[nodiscard]] Matrix3 to_sample(double angle) const;

  /// For the log.
  [[nodiscard]] std::string describe() const;
};

/// From a calibration and its detector, with what the options override or add. It has no
/// wavelength yet.
Instrument make_instrument(const RegridOptions& options, Poni poni, detector::Detector detector,
                           int width, int height, const RunOptions& run);

}  // namespace asterism::regrid
