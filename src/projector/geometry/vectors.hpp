#pragma once

// The mathematics of ASTRA's vectors on the host, in double precision.

#include <string_view>

#include "asterism/geometry.hpp"
#include "base/grid_axis.hpp"
#include "base/maths/rotation.hpp"
#include "codelets/projector/rays.hpp"

namespace asterism::projector {

inline Vector3 vector_of(const Coordinates& c) { return {c[0], c[1], c[2]}; }
inline Coordinates coordinates_of(const Vector3& v) { return {v.x(), v.y(), v.z()}; }
inline Float3 float3_of(const Vector3& v) {
  return {static_cast<float>(v.x()), static_cast<float>(v.y()), static_cast<float>(v.z())};
}

/// In voxels: rays that stray less from a special geometry are taken to have it.
inline constexpr double negligible = 1e-5;

/// A straight line.
struct PixelRay {
  Vector3 origin;
  Vector3 direction;
};

/// The part of the detector on which some voxels land.
struct Footprint {
  IndexRange columns;
  IndexRange rows;
};

/// One view of a ProjectionGeometry. Its columns and rows count from the middle of the detector.
struct PlacedView {
  /// Lengths count from `origin`, and in these units along each axis.
  PlacedView(BeamShape its_beam, const ViewGeometry& view, const Vector3& origin = Vector3::Zero(),
             const Vector3& unit = Vector3::Ones());

  [[nodiscard]] PixelRay ray(double column, double row) const;
  /// Where a point lands, and its depth, as in a PixelMap.
  [[nodiscard]] Vector3 landing_of(const Vector3& point) const;
  [[nodiscard]] PixelMap pixel_map() const;
  /// Whether a point's column does not depend on its z, over this height.
  [[nodiscard]] bool is_upright(int columns, double height) const;
  /// Adds the array indices at which the box between these two corners lands.
  void add_box(const Vector3& corner, const Vector3& opposite, const ProjectionGeometry& geometry,
               Footprint& footprint) const;

  BeamShape beam;
  Vector3 source;
  Vector3 detector;
  Vector3 column_step;
  Vector3 row_step;
  Eigen::Matrix<double, 3, 4> matrix;
};

/// What makes a view impossible, whatever the volume. Empty if it is sound.
std::string_view fault_of(BeamShape beam, const ViewGeometry& view);
/// Refuses those, a source that is not clear of the volume, and rays that all miss it.
void check_geometry(const VolumeGeometry& volume, const ProjectionGeometry& projections);

/// The usual width and height of a pixel, as its rays pass the origin.
std::array<double, 2> pixel_at_origin(const ProjectionGeometry& geometry);
/// The height of voxels that are so wide. That is a row's, unless the width was given and is meant
/// for cubes. A stack of fans always has a slice for each row.
double slice_spacing(const ProjectionGeometry& geometry, double voxel_width, bool is_given);
/// Of its views, for settings.
std::uint32_t checksum_of(const ProjectionGeometry& geometry);
/// With all lengths counted in this unit.
ProjectionGeometry in_units_of(double unit, ProjectionGeometry geometry);

}  // namespace asterism::projector
