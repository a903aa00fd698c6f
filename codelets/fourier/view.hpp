#pragma once

#include <cmath>

#include "codelets/fourier/volume.hpp"

// How an image's spectrum lies in the volume. A sample's frequencies are (u, v), in steps of its
// own grid; everything else is in voxels.

namespace asterism::fourier {

/// The half u >= 0 of a spectrum, in rows of constant u, with a margin on every side that is wide
/// enough for kernels to need no bounds checks. The margin at u < 0 continues the spectrum.
struct SpectrumLayout {
  int rows;
  int pitch;
  int first_u;
  int first_v;
  /// No sample lies further out along u or v.
  int extent;
  /// A square of this many samples a side holds all that reach one voxel. A multiple of 4.
  int stencil;

  [[nodiscard]] ASTERISM_SHARED std::size_t size() const {
    return static_cast<std::size_t>(rows) * static_cast<std::size_t>(pitch);
  }

  /// The sample (0, 0) of one spectrum of a batch.
  [[nodiscard]] ASTERISM_SHARED const Sample* centre(const Sample* batch, int spectrum) const {
    return batch + size() * static_cast<std::size_t>(spectrum) - (first_u * pitch + first_v);
  }
};

/// The surface that the samples lie on: at height curvature * r^2 above the plane.
struct alignas(16) Surface {
  Vec3 normal;
  float curvature;
};

/// The axes of one view's central slice in the volume, and which spectra it takes.
struct SliceAxes {
  /// A voxel p projects to u = to_u . p and v = to_v . p.
  Vec3 to_u;
  Vec3 to_v;
  /// A sample lies at u * from_u + v * from_v, plus the surface's height.
  Vec3 from_u;
  Vec3 from_v;
  /// A step (du, dv) has the in-plane components (uu * du, uv * du + vv * dv).
  float uu;
  float uv;
  float vv;
  /// The lengths of to_u and to_v.
  float u_per_voxel;
  float v_per_voxel;
  /// The view adds nothing to voxels further from the origin.
  float radius;
  /// Which spectrum of the batch holds u >= 0, and which the conjugates of u < 0.
  int spectrum;
  int mirror;
  /// Nearest-voxel insertion decides by rounding, which single precision would let differ by
  /// device.
  Triple<double> exact_to_u;
  Triple<double> exact_to_v;
  Triple<double> exact_normal;
};

/// A layer around a surface, as seen from one cube of voxels: it contains every voxel p of the cube
/// that is within reach of the surface, and is |offset + gradient . (p - centre)| <= thickness.
struct Cut {
  Vec3 gradient;
  float offset;
  float thickness;
};

template <int edge>
inline constexpr float half_span = 0.5F * (edge - 1);

template <int edge>
ASTERISM_SHARED Cut cut_cube(const Surface& surface, const Index3& origin, float reach) {
  constexpr float half = half_span<edge>;
  const Vec3 centre = converted<float>(origin) + Vec3{half, half, half};
  const float height = dot(surface.normal, centre);
  if (surface.curvature == 0) return {surface.normal, height, reach};

  const Vec3 in_plane = centre + -height * surface.normal;
  const Vec3 gradient = surface.normal + -2 * surface.curvature * in_plane;
  constexpr float corner = 1.7321F * half;
  const float bulge = fabsf(surface.curvature) * (corner * corner + 2 * reach * (corner + reach));
  return {gradient, height - surface.curvature * dot(in_plane, in_plane),
          reach * sqrtf(dot(gradient, gradient)) + bulge};
}

template <int edge>
ASTERISM_SHARED bool touches_cube(const Cut& cut) {
  const Vec3& g = cut.gradient;
  return fabsf(cut.offset) <=
         cut.thickness + half_span<edge> * (fabsf(g.x) + fabsf(g.y) + fabsf(g.z));
}

/// A renaming of the axes, so that z is the one along which `direction` is longest.
struct AxisOrder {
  int longest;

  template <class T>
  ASTERISM_SHARED explicit AxisOrder(const Triple<T>& direction) {
    const T x = direction.x * direction.x;
    const T y = direction.y * direction.y;
    const T z = direction.z * direction.z;
    longest = z >= x && z >= y ? 2 : static_cast<int>(y >= x);
  }

  template <class T>
  ASTERISM_SHARED Triple<T> operator()(const Triple<T>& a) const {
    return {longest == 0 ? a.y : a.x, longest == 2 ? a.y : a.z,
            longest == 2 ? a.z : (longest == 1 ? a.y : a.x)};
  }
};

/// The voxels of a cube that lie in a Cut and in a sphere, as edge * edge short columns along the
/// axis that crosses the layer most steeply.
template <int edge>
class Columns {
 public:
  struct Run {
    /// A voxel's number in the cube.
    int first;
    int count;
  };

  ASTERISM_SHARED Columns(const Cut& cut, const Index3& origin, float radius) {
    const AxisOrder order(cut.gradient);
    const Vec3 g = order(cut.gradient);
    const float inverse = -1 / g.z;
    strides_ = order(Index3{1, edge, edge * edge});
    origin_ = order(converted<float>(origin));
    middle_ = {g.x * inverse, g.y * inverse,
               (cut.offset - half_span<edge> * (g.x + g.y + g.z)) * inverse};
    half_length_ = cut.thickness * fabsf(inverse);
    radius_squared_ = radius * radius;
  }

  /// From one voxel of a column to the next.
  [[nodiscard]] ASTERISM_SHARED int stride() const { return strides_.z; }

  [[nodiscard]] ASTERISM_SHARED Run run(int column) const {
    const Index3 foot = voxel_of<edge>(column);
    const Vec3 place = converted<float>(foot);
    const float x = origin_.x + place.x;
    const float y = origin_.y + place.y;
    const float chord = sqrtf(greater(radius_squared_ - x * x - y * y, 0.0F));
    const float middle = middle_.z + middle_.x * place.x + middle_.y * place.y;
    const float first = ceilf(greater(greater(middle - half_length_, -chord - origin_.z), 0.0F));
    // An open end, so that a chord of length zero holds no voxel.
    const float end = ceilf(lesser(lesser(middle + half_length_, chord - origin_.z), 1.0F * edge));
    return {static_cast<int>(dot(converted<float>(strides_), Vec3{place.x, place.y, first})),
            static_cast<int>(greater(end - first, 0.0F))};
  }

 private:
  Index3 strides_{};
  Vec3 origin_{};
  Vec3 middle_{};
  float half_length_;
  float radius_squared_;
};

}  // namespace asterism::fourier
