#pragma once

#include "base/grid_axis.hpp"
#include "base/maths/sin_cos.hpp"
#include "codelets/backproject/filtered.hpp"

namespace asterism::backproject {

/// A detector coordinate as a function of a voxel's indices. Double, so that a kernel's floats need
/// only span its own tile.
struct Linear {
  double first;
  double x;
  double y;
  double z;

  [[nodiscard]] ASTERISM_SHARED double at(int i, int j, int k) const {
    return first + i * x + j * y + k * z;
  }

  /// How far below and above its first voxel's value a box of these sides reaches.
  [[nodiscard]] ASTERISM_SHARED double below(int i, int j, int k) const {
    return (i - 1) * lesser(x, 0.0) + (j - 1) * lesser(y, 0.0) + (k - 1) * lesser(z, 0.0);
  }
  [[nodiscard]] ASTERISM_SHARED double above(int i, int j, int k) const {
    return (i - 1) * greater(x, 0.0) + (j - 1) * greater(y, 0.0) + (k - 1) * greater(z, 0.0);
  }
};

/// The column u and the row v, in array indices, at which voxels land in one view.
struct DetectorMap {
  Linear u;
  Linear v;
};

/// A box of voxels, and how it stands to the detector. With the view's angle φ, the tilt θ and the
/// roll ρ, the voxel at (x, y, z), in the views' pixels, lands at
///
///     a = x cos φ + y sin φ,              b = (x sin φ - y cos φ) cos θ + z sin θ,
///     u = u_origin + a cos ρ - b sin ρ,   v = v_origin + a sin ρ + b cos ρ.
struct VoxelBox {
  GridAxis x;
  GridAxis y;
  GridAxis z;
  /// Between the axis and the beam.
  SinCos tilt;
  SinCos roll;
  /// Where the origin lands.
  double u_origin;
  double v_origin;

  [[nodiscard]] ASTERISM_SHARED DetectorMap detector_map(const SinCos& view) const {
    const double across_x = view.cosine;
    const double across_y = view.sine;
    const double up_x = view.sine * tilt.cosine;
    const double up_y = -view.cosine * tilt.cosine;
    return {along(u_origin, across_x * roll.cosine - up_x * roll.sine,
                  across_y * roll.cosine - up_y * roll.sine, -tilt.sine * roll.sine),
            along(v_origin, across_x * roll.sine + up_x * roll.cosine,
                  across_y * roll.sine + up_y * roll.cosine, tilt.sine * roll.cosine)};
  }

 private:
  [[nodiscard]] ASTERISM_SHARED Linear along(double origin, double a, double b, double c) const {
    return {origin + a * x.from + b * y.from + c * z.from, a * x.step, b * y.step, c * z.step};
  }
};

/// The arguments of backprojection, which sums a block of filtered views over a slab. It
/// interpolates bilinearly at the (u, v) of VoxelBox, and `scale` sets the unit of the values:
///
///     voxel += scale · Σ filtered[view](u, v)
struct Backprojection {
  /// If it is grouped, from the slab's first group on.
  const float* filtered;
  FilteredLayout layout;
  const SinCos* views;
  VoxelBox box;
  float scale;
  /// If not, the voxels' earlier values are dropped.
  bool adds;
  /// As [z][y][x].
  float* voxels;

  ASTERISM_SHARED void store(int i, int j, int k, float sum) const {
    if (i >= box.x.count || j >= box.y.count || k >= box.z.count) return;
    float& voxel = voxels[(static_cast<std::ptrdiff_t>(k) * box.y.count + j) * box.x.count + i];
    voxel = (adds ? voxel : 0) + scale * sum;
  }
};

/// The backprojection kernel that a geometry needs.
enum class Kernel {
  /// No tilt and no roll, in the grouped layout. It does no bounds checks: the columns must cover
  /// the slices rounded up to whole_tile, and spare_columns more on either side.
  tomography,
  /// Voxels one above the other land at most one row, and column_drift columns, apart.
  laminography,
  /// Any box.
  general,
  /// The Fourier method, for what `tomography` takes. Its layout has the detector's columns alone.
  gridding,
  /// Views that are given as vectors, and in which a voxel's column does not depend on its z.
  cone,
  /// Any views that are given as vectors.
  vectors
};

constexpr bool is_grouped(Kernel kernel) {
  return kernel == Kernel::tomography || kernel == Kernel::gridding;
}

inline constexpr int whole_tile = 32;
inline constexpr int spare_columns = 48;
inline constexpr double column_drift = 1.0 / 15;
inline constexpr int column_border = 17;

constexpr int border_of(Kernel kernel) {
  if (is_grouped(kernel)) return 0;
  return kernel == Kernel::laminography ? column_border : 1;
}

/// `tabulated` picks the lookup variant.
void project_back(Kernel kernel, const Backprojection& backprojection, bool tabulated,
                  const runtime::Team& team);
void project_slices_back(const Backprojection& backprojection, runtime::CudaWorker& worker);
void project_tilted_back(const Backprojection& backprojection, runtime::CudaWorker& worker);

/// to[i] = from[i] for each i below `count`.
void copy_voxels(const float* from, std::size_t count, float* to, runtime::CudaWorker& worker);

}  // namespace asterism::backproject
