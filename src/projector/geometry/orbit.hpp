#pragma once

#include <optional>
#include <vector>

#include "projector/geometry/vectors.hpp"
#include "scan/angles.hpp"

namespace asterism::projector {

/// The circle on which a scan's source moves, or a parallel beam's direction.
struct Orbit {
  /// Of unit length. The angles turn anticlockwise about it.
  Vector3 axis;
  Vector3 centre;
  /// In degrees, one for each view.
  std::vector<double> angles;
  /// In degrees, between the rays through the origin and the circle's plane.
  double tilt = 0;

  /// Of a CircularScan without a pitch.
  static Orbit about_z(const ProjectionGeometry& geometry, std::vector<double> its_angles);
  /// Nothing if the views lie on no circle, as those of a helix do.
  static std::optional<Orbit> fitted(const ProjectionGeometry& geometry);

  [[nodiscard]] bool is_short() const { return scan::is_short_scan(angles); }
  /// Whether no ray is measured again from the other side.
  [[nodiscard]] bool is_tilted() const { return std::abs(tilt) > 2; }
};

}  // namespace asterism::projector
