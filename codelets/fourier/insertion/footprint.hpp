#pragma once

#include "codelets/fourier/insertion/insert.hpp"

// Which samples meet which voxels, for each method of insertion.

namespace asterism::fourier {

ASTERISM_SHARED int floor_of(float x) { return static_cast<int>(floorf(x)); }

/// The square of samples from which a voxel gathers under a blob. Lengths are in blob radii.
struct Stencil {
  /// Its first sample, counted from the spectrum's centre.
  int offset;
  /// -1 if the samples come from the mirror spectrum and are to be conjugated, else 1.
  float side;
  /// The voxel's place within the plane, seen from the first sample, and its height over the plane.
  float x;
  float y;
  float height;
  /// The first sample's place within the plane.
  float sample_x;
  float sample_y;
};

/// One view, in the units of a Stencil.
struct BlobFrame {
  Vec3 to_u;
  Vec3 to_v;
  Vec3 to_height;
  float uu;
  float uv;
  float vv;
  float curvature;
  float u_reach;
  float v_reach;
  int pitch;

  ASTERISM_SHARED BlobFrame(const SliceAxes& view, const Surface& surface, float radius,
                            int row_pitch)
      : to_u(view.to_u),
        to_v(view.to_v),
        to_height(1 / radius * surface.normal),
        uu(1 / radius * view.uu),
        uv(1 / radius * view.uv),
        vv(1 / radius * view.vv),
        curvature(radius * surface.curvature),
        u_reach(radius * view.u_per_voxel),
        v_reach(radius * view.v_per_voxel),
        pitch(row_pitch) {}

  [[nodiscard]] ASTERISM_SHARED Stencil stencil(const Vec3& voxel) const {
    const float signed_u = dot(to_u, voxel);
    const float side = signed_u < 0 ? -1.0F : 1.0F;
    const float u = side * signed_u;
    const float v = side * dot(to_v, voxel);
    const float u0 = floorf(u + (1 - u_reach));
    const float v0 = floorf(v + (1 - v_reach));
    return {static_cast<int>(u0) * pitch + static_cast<int>(v0),
            side,
            uu * (u - u0),
            uv * (u - u0) + vv * (v - v0),
            dot(to_height, voxel),
            uu * u0,
            uv * u0 + vv * v0};
  }
};

/// What one voxel receives under any blob, one sample at a time. `weight_at` takes t > 0.
template <class Weights>
ASTERISM_SHARED Sample gather_blob(const BlobFrame& frame, const Stencil& stencil,
                                   const Sample* centre, int width, const Weights& weight_at) {
  Sample sum{};
  for (int i = 0; i < width; ++i) {
    for (int j = 0; j < width; ++j) {
      const float step_x = frame.uu * static_cast<float>(i);
      const float step_y = frame.uv * static_cast<float>(i) + frame.vv * static_cast<float>(j);
      const Vec3 sample{stencil.sample_x + step_x, stencil.sample_y + step_y, 0};
      const Vec3 gap{stencil.x - step_x, stencil.y - step_y,
                     stencil.height - frame.curvature * dot(sample, sample)};
      const float t = 1 - dot(gap, gap);
      if (t > 0) add_scaled(sum, centre[stencil.offset + i * frame.pitch + j], weight_at(t));
    }
  }
  sum.im *= stencil.side;
  return sum;
}

/// The rectangle of samples that holds all which a cube receives from under trilinear insertion.
template <int edge>
struct SampleBox {
  int first_u;
  int first_v;
  int rows;
  int columns;

  ASTERISM_SHARED SampleBox(const SliceAxes& view, const Index3& origin, int extent) {
    constexpr float half = half_span<edge>;
    const Vec3 centre = converted<float>(origin) + Vec3{half, half, half};
    span(view.to_u, centre, extent, first_u, rows);
    span(view.to_v, centre, extent, first_v, columns);
  }

 private:
  ASTERISM_SHARED static void span(const Vec3& axis, const Vec3& centre, int extent, int& first,
                                   int& count) {
    const float middle = dot(axis, centre);
    const float reach = (half_span<edge> + 1) * (fabsf(axis.x) + fabsf(axis.y) + fabsf(axis.z));
    first = greater(floor_of(middle - reach) + 1, -extent);
    count = greater(lesser(floor_of(middle + reach), extent) - first + 1, 0);
  }
};

/// Where a sample lies, seen from a cube's first voxel.
ASTERISM_SHARED Vec3 place_sample(const SliceAxes& view, const Surface& surface, const Vec3& origin,
                                  int u, int v) {
  const Vec3 in_plane = static_cast<float>(u) * view.from_u + static_cast<float>(v) * view.from_v;
  return in_plane + surface.curvature * dot(in_plane, in_plane) * surface.normal + -1.0F * origin;
}

/// Whether any of the eight voxels around a place is in the cube.
template <int edge>
ASTERISM_SHARED bool borders_cube(const Vec3& place) {
  constexpr float half = half_span<edge>;
  // Just short of the full reach, so that rounding cannot lead past the neighbouring voxels.
  return greater(greater(fabsf(place.x - half), fabsf(place.y - half)), fabsf(place.z - half)) <
         half + 0.999998F;
}

/// The voxels of a cube that nearest-voxel insertion fills. The plane is one voxel thick along the
/// axis that crosses it most steeply, and each of those voxels takes the nearest sample.
template <int edge>
class NearestColumns {
 public:
  struct Match {
    /// The voxel's number in the cube; negative if the plane misses the cube in this column.
    int voxel;
    int offset;
    float side;
  };

  ASTERISM_SHARED NearestColumns(const SliceAxes& view, const Index3& origin, int pitch)
      : pitch_(pitch), radius_squared_(view.radius * view.radius) {
    const AxisOrder order(view.exact_normal);
    const Triple<double> normal = order(view.exact_normal);
    slope_x_ = -normal.x / normal.z;
    slope_y_ = -normal.y / normal.z;
    to_u_ = order(view.exact_to_u);
    to_v_ = order(view.exact_to_v);
    origin_ = order(origin);
    strides_ = order(Index3{1, edge, edge * edge});
  }

  [[nodiscard]] ASTERISM_SHARED Match match(int column) const {
    Index3 local = voxel_of<edge>(column);
    Index3 voxel = origin_ + local;
    voxel.z = nearest(slope_x_ * voxel.x + slope_y_ * voxel.y);
    local.z = voxel.z - origin_.z;
    if (local.z < 0 || local.z >= edge || static_cast<float>(dot(voxel, voxel)) > radius_squared_) {
      return {-1, 0, 0};
    }
    const int u = nearest(dot(to_u_, converted<double>(voxel)));
    const int v = nearest(dot(to_v_, converted<double>(voxel)));
    const int side = u < 0 ? -1 : 1;
    return {dot(local, strides_), side * (u * pitch_ + v), static_cast<float>(side)};
  }

 private:
  // Halves go away from zero, which keeps the volume Hermitian.
  ASTERISM_SHARED static int nearest(double x) { return static_cast<int>(x + copysign(0.5, x)); }

  int pitch_;
  float radius_squared_;
  double slope_x_;
  double slope_y_;
  Triple<double> to_u_{};
  Triple<double> to_v_{};
  Index3 origin_{};
  Index3 strides_{};
};

}  // namespace asterism::fourier
