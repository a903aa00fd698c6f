#pragma once

#include "projector/geometry/orbit.hpp"

namespace asterism::projector {

/// The line along x, y or z about which some views turn, as nearly as they do.
struct AxisLine {
  /// That of a CircularScan.
  AxisLine() = default;
  /// It passes through the origin unless another point always lands in one column.
  AxisLine(const ProjectionGeometry& geometry, const std::optional<Orbit>& orbit);

  /// The places along it of the rays through the detector's middle, where they come nearest.
  [[nodiscard]] IndexRange heights_of_middles(const ProjectionGeometry& geometry) const;
  /// The same for all rays, wherever they are within this distance of it.
  [[nodiscard]] IndexRange heights_within(const ProjectionGeometry& geometry, double radius) const;

  /// 0, 1 or 2.
  int direction = 2;
  Vector3 point = Vector3::Zero();

 private:
  void add_heights(const PixelRay& ray, double radius, IndexRange& heights) const;
};

/// Where a point lands on average, in columns from the detector's middle.
double mean_column_of(const ProjectionGeometry& geometry, const Vector3& point);

}  // namespace asterism::projector
