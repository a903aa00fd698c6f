#pragma once

#include "projector/geometry/scan_vectors.hpp"
#include "projector/transfers.hpp"

namespace asterism::solve {

/// The voxels and rays of the equations. A ray tells nothing of some voxels unless all others on it
/// are unknowns too, so this holds more than the slices that were asked for.
struct Domain {
  /// Refuses voxels that are too thin or too coarse for the rays.
  Domain(const projector::ScanVectors& vectors, bool is_sample_in_regions);

  /// The rows of the views that see those slices.
  Span rows;
  ProjectionGeometry projections;
  projector::VolumeAxes axes;
  /// The slices that were asked for.
  projector::VoxelRanges wanted;
  /// Whether it is wider than those, and not only higher.
  bool has_more_across = false;
};

}  // namespace asterism::solve
