#pragma once

#include "projector/geometry/scan_vectors.hpp"
#include "projector/transfers.hpp"

namespace asterism::solve {

/// The voxels and rays of the equations. A ray tells nothing of some voxels unless all others on it
/// are unknowns too, so this holds more than the slices that were asked for.
struct Domain {
  explicit Domain(const projector::ScanVectors& vectors);

  /// The rows of the views that see those slices.
  Span rows;
  ProjectionGeometry projections;
  projector::VolumeAxes axes;
  /// The slices that were asked for.
  projector::VoxelRanges wanted;
};

}  // namespace asterism::solve
