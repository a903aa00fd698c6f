#pragma once

#include <Eigen/Geometry>

#include "codelets/regrid/general.hpp"
#include "io/stacks/joined_frames.hpp"
#include "operations/regrid/geometry/instrument.hpp"

namespace asterism::regrid {

/// A box in reciprocal space, in pixels.
using Bounds = Eigen::AlignedBox3d;

/// The corners of any detector's pixels, and where a scan takes those that are not masked. Lengths
/// are pixels.
struct DetectorSurvey {
  /// The scan turns through all the `angles` from the first to the second, in degrees.
  DetectorSurvey(const Instrument& instrument, std::span<const std::uint8_t> mask,
                 std::array<double, 2> angles, const io::ForEach& loop);

  /// What its table takes.
  static double bytes_for(const Instrument& instrument);

  /// The axes of the offsets in the laboratory, as columns, and the q from which they count.
  Matrix3 axes;
  Vector3 middle;
  /// As in a GeneralSampling.
  int corner_step;
  int corner_pitch;
  std::vector<RayOffset> corners;

  /// On the sphere: the greatest radius of a pixel, and its least width.
  double pixel_radius = 0;
  double least_width = HUGE_VAL;
  /// In the sample, for each row and for all.
  std::vector<Bounds> rows;
  Bounds covered;
  /// Whether the beam meets the detector, or misses it by less than a tenth of its size.
  bool is_in_beam = false;
};

}  // namespace asterism::regrid
