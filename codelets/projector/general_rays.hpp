#pragma once

// What both devices compute for views of any orientation, one ray or one voxel at a time.

#include "codelets/projector/rays.hpp"

namespace asterism::projector {

ASTERISM_SHARED Float3 cross(const Float3& a, const Float3& b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

/// The axis along which a direction is steepest. Both kernels must agree on it where two tie.
ASTERISM_SHARED int steepest_axis(const Float3& direction) {
  const float x = fabsf(direction.x);
  const float y = fabsf(direction.y);
  if (fabsf(direction.z) > greater(x, y)) return 2;
  return y > x ? 1 : 0;
}

/// The component along this axis, counted round from x.
template <class T>
ASTERISM_SHARED T along(int axis, T x, T y, T z) {
  if (axis == 0 || axis == 3) return x;
  return axis == 2 ? z : y;
}
ASTERISM_SHARED float along(int axis, const Float3& v) { return along(axis, v.x, v.y, v.z); }

/// The length of a direction in the unit of the lengths, and its steepest component in voxels.
ASTERISM_SHARED float length_of(const Projecting& p, const Float3& d) {
  const Float3 way{d.x * p.voxel.x, d.y * p.voxel.y, d.z * p.voxel.z};
  return sqrtf(way.x * way.x + way.y * way.y + way.z * way.z);
}
ASTERISM_SHARED float steepest_of(const Float3& d) {
  return greater(greater(fabsf(d.x), fabsf(d.y)), fabsf(d.z));
}

/// What the slab adds to one pixel.
ASTERISM_SHARED float ray_sum(const Projecting& p, const ViewLines& view, int column, int row) {
  const Float3 d = view.direction.at(centred(column, p.columns), centred(row, p.rows));
  const Float3 m = view.moment.at(centred(column, p.columns), centred(row, p.rows));
  const int a = steepest_axis(d);
  const Float3 corner{centred(0, p.nx), centred(0, p.ny), centred(p.first_slice, p.nz)};
  const std::ptrdiff_t along_x = p.depth;
  const std::ptrdiff_t along_y = along_x * p.nx;

  // The ray meets plane k at start + k · step along each of the two other axes.
  float start[2];
  float step[2];
  int side[2];
  std::ptrdiff_t stride[2];
  StepRange planes{0, along(a, p.nx, p.ny, p.depth)};
  for (int n = 0; n < 2; ++n) {
    const int b = a + 1 + n;
    const float moment = n == 0 ? -along(a + 2, m) : along(a + 1, m);
    step[n] = along(b, d) / along(a, d);
    start[n] = moment / along(a, d) + along(a, corner) * step[n] - along(b, corner);
    side[n] = along(b, p.nx, p.ny, p.depth);
    stride[n] = along<std::ptrdiff_t>(b, along_x, along_y, 1);
    planes.keep(start[n], step[n], -1, static_cast<float>(side[n]));
  }

  float sum = 0;
  for (int k = planes.first; k < planes.end; ++k) {
    const float u = fmaf(static_cast<float>(k), step[0], start[0]);
    const float v = fmaf(static_cast<float>(k), step[1], start[1]);
    const auto i = static_cast<int>(floorf(u));
    const auto j = static_cast<int>(floorf(v));
    const std::ptrdiff_t first =
        k * along<std::ptrdiff_t>(a, along_x, along_y, 1) + i * stride[0] + j * stride[1];
    float samples[4];
    for (int n = 0; n < 4; ++n) {
      const bool is_inside = static_cast<unsigned>(i + n % 2) < static_cast<unsigned>(side[0]) &&
                             static_cast<unsigned>(j + n / 2) < static_cast<unsigned>(side[1]);
      samples[n] = is_inside ? p.voxels[first + n % 2 * stride[0] + n / 2 * stride[1]] : 0;
    }
    const float low = fmaf(u - floorf(u), samples[1] - samples[0], samples[0]);
    const float high = fmaf(u - floorf(u), samples[3] - samples[2], samples[2]);
    sum += fmaf(v - floorf(v), high - low, low);
  }
  return sum * length_of(p, d) / steepest_of(d);
}

/// The factor of a pixel in the adjoint's scratch: its ray's length, and what weight_of() lacks.
ASTERISM_SHARED float general_factor(const Projecting& p, const ViewLines& view, int column,
                                     int row) {
  const Float3 d = view.direction.at(centred(column, p.columns), centred(row, p.rows));
  return length_of(p, d) / (steepest_of(d) * steepest_of(d) * steepest_of(d));
}

/// The weight of a voxel in a ray without its length, times the square of steepest_of().
ASTERISM_SHARED float weight_of(const ViewLines& view, float column, float row,
                                const Float3& voxel) {
  const Float3 d = view.direction.at(column, row);
  const Float3 m = view.moment.at(column, row);
  const Float3 own = cross(voxel, d);
  const int a = steepest_axis(d);
  const float p = a == 0 ? m.y - own.y : m.x - own.x;
  const float q = a == 2 ? m.y - own.y : m.z - own.z;
  return greater(steepest_of(d) - fabsf(p), 0.0F) * greater(steepest_of(d) - fabsf(q), 0.0F);
}

/// The columns, or rows, from `first` to `end` of `count` whose rays may pass within a voxel of
/// this.
ASTERISM_SHARED StepRange pixels_near(const LinearForm& form, const LinearForm& of_depth,
                                      const Float3& voxel, int count, int first, int end) {
  const float depth = of_depth.level(voxel.x, voxel.y) + of_depth.z * voxel.z;
  const float place = (form.level(voxel.x, voxel.y) + form.z * voxel.z) / depth;
  const float x = fabsf(form.x - place * of_depth.x);
  const float y = fabsf(form.y - place * of_depth.y);
  const float z = fabsf(form.z - place * of_depth.z);
  // A ray's neighbours lie along two of the three axes.
  const float reach = (x + y + z - lesser(lesser(x, y), z)) /
                      (depth - fabsf(of_depth.x) - fabsf(of_depth.y) - fabsf(of_depth.z));
  const float index = place - centred(0, count);
  const auto low = static_cast<float>(first);
  const auto high = static_cast<float>(end);
  return {static_cast<int>(greater(lesser(floorf(index - reach) + 1, high), low)),
          static_cast<int>(greater(lesser(ceilf(index + reach), high), low))};
}

/// The pixels of one view that may see a voxel.
struct PixelBox {
  StepRange columns;
  StepRange rows;

  ASTERISM_SHARED static PixelBox near(const Projecting& p, const PixelMap& map,
                                       const Float3& voxel) {
    return {pixels_near(map.column, map.depth, voxel, p.columns, 0, p.columns),
            pixels_near(map.row, map.depth, voxel, p.rows, p.first_row, p.first_row + p.row_count)};
  }
};

/// Fills place i of a column of the adjoint's scratch, counted from the start of its border.
template <RayKind kind>
ASTERISM_SHARED void weigh_pixel(const Projecting& p, int view, int column, int i) {
  const int row = p.first_row + i - p.border;
  const int inside = greater(lesser(row, p.first_row + p.row_count - 1), p.first_row);
  const std::ptrdiff_t line = p.line_of(view, column);
  const float factor = kind == RayKind::general ? general_factor(p, p.lines[view], column, inside)
                                                : p.rays[line].length_of(inside, p.voxel.z);
  const float value = factor * p.pixels[line * p.rows + inside];
  p.weighted[line * p.pitch() + i] = row == inside ? value : 0;
}

}  // namespace asterism::projector
