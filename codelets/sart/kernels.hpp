#pragma once

#include <cstdint>

#include "codelets/sart/view.hpp"
#include "codelets/scan/lines.hpp"

// The arguments of SART's kernels, and the arithmetic on one ray that they all share.

namespace asterism::sart {

/// The most slices in a group: one for each lane of the widest vectors.
inline constexpr int group_depth = 16;

/// The contents of a CPU's vectors: the slices of a stack, or the pixels of each slice.
enum class Lanes { slices, pixels };

/// The grid, the views and the mask that all slices have in common.
struct SliceGeometry {
  Grid grid;
  int view_count;
  const ViewRays* views;
  /// As [row][column]; 1 where a pixel takes part, and otherwise 0.
  const std::uint8_t* mask;
};

/// Some slices and their sinograms.
struct Group {
  /// The kept rows are the slices.
  scan::LineIntegrals lines;
  /// As [slice][view][ray]; null if every ray counts. The stride is 0 if all slices share one.
  const std::uint8_t* ray_mask;
  long long ray_mask_stride;
  /// As [slice][row][column].
  float* images;
  /// In the length unit of the images' values.
  float voxel_size;
  /// The slices that are worked on; the others have converged.
  int count;
  std::uint8_t slices[group_depth];

  [[nodiscard]] ASTERISM_SHARED bool counts(int slice, int view, int ray) const {
    return ray_mask == nullptr ||
           ray_mask[slice * ray_mask_stride + static_cast<long long>(view) * lines.width + ray] !=
               0;
  }

  /// 0 for a masked ray.
  [[nodiscard]] ASTERISM_SHARED float measured(int slice, int view, int ray) const {
    return counts(slice, view, ray) ? lines.kept_row(view, slice)[ray] : 0;
  }

  /// b - A x, where `sum` is that of the ray's samples. 0 for a masked ray.
  [[nodiscard]] ASTERISM_SHARED float misfit(int slice, int view, int ray, float stretch,
                                             float sum) const {
    return counts(slice, view, ray) ? lines.kept_row(view, slice)[ray] - voxel_size * stretch * sum
                                    : 0;
  }
};

/// A run of iterations, each of which corrects the images x by one view. With the mask M, the
/// view's line integrals b, and Joseph's projector A in the unit of `voxel_size`:
///
///     r = gains · (b - A M x) / (A M)     for each ray
///     x = clamp(x + M r, lower, upper)    with r interpolated linearly where the pixel lands
struct Update {
  SliceGeometry slice_geometry;
  Group group;
  const int* order;
  int order_length;
  /// In the order.
  int first;
  int iterations;
  /// As [view][ray], in pixels and inside the mask.
  const float* lengths;
  /// The relaxation of each ray.
  const float* gains;
  float lower;
  float upper;
  /// The images hold nothing yet.
  bool starts_at_zero;

  [[nodiscard]] ASTERISM_SHARED int view_of(int iteration) const {
    return order[(first + iteration) % order_length];
  }

  /// From a ray's misfit to what its pixels gain.
  [[nodiscard]] ASTERISM_SHARED float weight(int view, int ray) const {
    constexpr float shortest = 1e-6F;
    const float length = lengths[static_cast<long long>(view) * slice_geometry.grid.rays + ray];
    return length > shortest ? gains[ray] / (length * group.voxel_size) : 0;
  }

  [[nodiscard]] ASTERISM_SHARED float bounded(float value) const {
    // In this order a NaN stays, and is reported.
    return lesser(upper, greater(lower, value));
  }
};

/// Sums of squares over the rays that count.
struct ResidualSums {
  double misfit;
  double measured;
};

/// The arguments of the residual, which projects the images in every view. In the terms of Update,
/// `fits` gets Σ (b - A M x)² and Σ b². It has a place for each slice of the group.
struct Residual {
  SliceGeometry slice_geometry;
  Group group;
  ResidualSums* fits;
};

/// The arguments of the ray lengths, which project the mask in every view. In the terms of Update,
/// `lengths` is A M / voxel_size, in pixels and as [view][ray].
struct Lengths {
  SliceGeometry slice_geometry;
  float* lengths;
};

/// The form of a CPU kernel. `tabulated` looks a view's rays up, where otherwise each tile works
/// out its own.
struct CpuMethod {
  Lanes lanes;
  bool tabulated;
};

void run_kernel(const Update& update, CpuMethod method, const runtime::Team& team);
void run_kernel(const Residual& residual, CpuMethod method, const runtime::Team& team);
void run_kernel(const Lengths& lengths, CpuMethod method, const runtime::Team& team);
void run_kernel(const Update& update, runtime::CudaWorker& worker);
void run_kernel(const Residual& residual, runtime::CudaWorker& worker);
void run_kernel(const Lengths& lengths, runtime::CudaWorker& worker);

}  // namespace asterism::sart
