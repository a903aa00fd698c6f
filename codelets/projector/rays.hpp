#pragma once

// Joseph's projector (IEEE Trans. Med. Imaging 1, 192) and its transpose. A ray steps through the
// planes of voxels across the axis along which it runs most steeply. With `length` its way from one
// plane to the next, and (p, q) how far a voxel lies from where it meets that voxel's plane:
//
//     weight = length · max(1 - |p|, 0) · max(1 - |q|, 0)
//     forward: pixel += Σ weight · voxel         adjoint: voxel += Σ weight · pixel
//
// Both gather, so neither needs atomics. Places are in voxels.

#include <cstddef>

#include "codelets/projector/pixel_map.hpp"

namespace asterism::projector {

/// The kernels that a geometry needs.
enum class RayKind {
  /// As `upright`, and each row of the detector sees one slice.
  level,
  /// The rays of each column of the detector lie in a plane that is parallel to z, and none runs
  /// most steeply along z.
  upright,
  general
};

/// The rays of one column of an upright view. That of row i meets plane k at these indices:
///
///     across + k · across_step     along y if the planes are across x, and otherwise along x
///     height + k · height_step + i · (rise + k · rise_step)     along z
struct alignas(16) ColumnRays {
  float across;
  float across_step;
  float height;
  float height_step;
  float rise;
  float rise_step;
  /// The square of the way along x and y from one plane to the next.
  float level_square;
  /// The planes are across x if it is 0, and across y if it is 1.
  int axis;

  [[nodiscard]] ASTERISM_SHARED float across_at(float k) const {
    return fmaf(k, across_step, across);
  }
  /// Of row 0, counted from the slab's first slice.
  [[nodiscard]] ASTERISM_SHARED float height_at(float k, int first_slice) const {
    return fmaf(k, height_step, height - static_cast<float>(first_slice));
  }
  [[nodiscard]] ASTERISM_SHARED float rise_at(float k) const { return fmaf(k, rise_step, rise); }
  [[nodiscard]] ASTERISM_SHARED float length_of(int row, float voxel_height) const {
    const float climb = voxel_height * fmaf(static_cast<float>(row), rise_step, height_step);
    return sqrtf(fmaf(climb, climb, level_square));
  }
};

/// A vector in single precision.
struct Float3 {
  float x;
  float y;
  float z;
};

/// A vector that is linear in a pixel's column j and row i, both counted from the middle.
struct PixelVector {
  Float3 middle;
  Float3 column;
  Float3 row;

  [[nodiscard]] ASTERISM_SHARED Float3 at(float j, float i) const {
    return {fmaf(i, row.x, fmaf(j, column.x, middle.x)),
            fmaf(i, row.y, fmaf(j, column.y, middle.y)),
            fmaf(i, row.z, fmaf(j, column.z, middle.z))};
  }
};

/// One view, with places counted from the middle of the volume. The points X of a ray have
/// X × direction = moment, which stays accurate however far the source is.
struct ViewLines {
  PixelMap map;
  PixelVector direction;
  PixelVector moment;
};

/// The arguments of both kernels: a block of views, and a slab of a volume.
struct Projecting {
  /// The sides of the whole volume, and of a voxel in the unit of the lengths.
  int nx;
  int ny;
  int nz;
  Float3 voxel;
  /// The slab, as [y][x][z].
  int first_slice;
  int depth;
  float* voxels;

  /// The block, as [view][column][row].
  int views;
  int columns;
  int rows;
  float* pixels;
  /// No other rows see the slab.
  int first_row;
  int row_count;
  const ViewLines* lines;
  /// As [view][column], unless the rays are general.
  const ColumnRays* rays;

  /// The adjoint's scratch for those rows times their rays' lengths. Each column has `border` zeros
  /// on either side, which is at least as many rows as can see one voxel.
  float* weighted;
  int border;
  static constexpr int spare_floats = 64;

  [[nodiscard]] ASTERISM_SHARED int pitch() const { return row_count + 2 * border; }
  [[nodiscard]] ASTERISM_SHARED std::ptrdiff_t line_of(int view, int column) const {
    return static_cast<std::ptrdiff_t>(view) * columns + column;
  }
  [[nodiscard]] ASTERISM_SHARED std::size_t weighted_size() const {
    return static_cast<std::size_t>(line_of(views, 0) * pitch() + spare_floats);
  }
  /// Indexed by the detector's row.
  [[nodiscard]] ASTERISM_SHARED float* weighted_column(int view, int column) const {
    return weighted + line_of(view, column) * pitch() + (border - first_row);
  }
  [[nodiscard]] ASTERISM_SHARED float* voxel_column(int x, int y) const {
    return voxels + (static_cast<std::ptrdiff_t>(y) * nx + x) * depth;
  }
};

/// An index as a place, counted from the middle of `count`.
ASTERISM_SHARED float centred(int index, int count) {
  return static_cast<float>(index) - 0.5F * static_cast<float>(count - 1);
}

void project_forward(RayKind kind, const Projecting& p, const runtime::Team& team);
void project_forward(RayKind kind, const Projecting& p, runtime::CudaWorker& worker);
void project_adjoint(RayKind kind, const Projecting& p, const runtime::Team& team);
void project_adjoint(RayKind kind, const Projecting& p, runtime::CudaWorker& worker);

}  // namespace asterism::projector
