#pragma once

#include "projector/geometry/axis_line.hpp"
#include "projector/geometry/placement.hpp"

namespace asterism::projector {

/// The places of a volume's voxels along x, y and z.
using VolumeAxes = std::array<GridAxis, 3>;

VolumeGeometry volume_of(const VolumeAxes& axes);

/// The rays of a scan's views, as they are once they are binned and upright, and the slices that
/// are asked for. Lengths are in the unit of the regions, which is the side of an unbinned voxel.
struct ScanVectors {
  /// `o` has adopted the axis.
  ScanVectors(const ScanPlacement& o, const scan::Scan& scan, std::optional<double> pixel_size);

  void add_footprint(const VolumeAxes& box, const Span& views, Footprint& footprint) const;

  /// The axis with what the vectors say of it, for scan::warn_of_wide_sample().
  [[nodiscard]] scan::RotationAxis completed(scan::RotationAxis axis, const scan::Scan& scan) const;
  /// For logs and headers.
  [[nodiscard]] std::string describe_units() const;

  ProjectionGeometry geometry;
  /// What is undone of the views.
  scan::Roll roll;
  std::optional<Orbit> orbit;
  AxisLine axis_line;
  /// Where the axis lands in the views' middle row, of which the middle is width / 2.
  double axis_column;
  /// A whole turn whose axis is so far from the middle that the field of view is wider for it.
  bool is_offset = false;

  /// The default slices, and those that the regions ask for.
  VolumeAxes whole{};
  VolumeAxes slices{};
  double field_of_view = 0;

  /// That unit in the beam's own, and in the one per which the attenuation is given.
  double voxel_size;
  double value_length;
  /// In metres; 0 if that is not known.
  double voxel_metres = 0;
  /// Of the attenuation, as a StackHeader has it.
  std::string value_unit;
};

}  // namespace asterism::projector
