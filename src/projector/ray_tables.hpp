#pragma once

#include <vector>

#include "codelets/projector/rays.hpp"
#include "projector/geometry/vectors.hpp"

namespace asterism::projector {

/// The views first, first + stride and so on.
struct ViewSeries {
  int first;
  int stride;
  int count;

  [[nodiscard]] int at(int i) const { return first + i * stride; }
};

/// A checked geometry, as the projector's kernels take it.
class RayTables {
 public:
  RayTables(const VolumeGeometry& its_volume, ProjectionGeometry its_projections);

  [[nodiscard]] std::vector<ViewLines> lines_of(const ViewSeries& views) const;
  /// Empty if the rays are general.
  [[nodiscard]] std::vector<ColumnRays> rays_of(const ViewSeries& views) const;
  /// Without its pointers. It has no rows if the views do not see the slab.
  [[nodiscard]] Projecting arguments_for(const ViewSeries& views, const Span& slab) const;

  [[nodiscard]] int views() const { return static_cast<int>(projections.views.size()); }
  [[nodiscard]] double slice_size() const { return 1.0 * volume.size[0] * volume.size[1]; }
  [[nodiscard]] double view_size() const { return 1.0 * projections.columns * projections.rows; }

  VolumeGeometry volume;
  ProjectionGeometry projections;
  RayKind kind = RayKind::level;

 private:
  /// In voxels, from the middle of the volume.
  [[nodiscard]] PlacedView view_of(int number) const;
  [[nodiscard]] Vector3 last_voxel() const;
  [[nodiscard]] RayKind kind_of(const PlacedView& view) const;
  [[nodiscard]] int taps_of(const PlacedView& view) const;

  int border_ = 1;
};

}  // namespace asterism::projector
