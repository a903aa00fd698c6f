#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "codelets/integrate/geometry_cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

// After highway.h.
#include <hwy/contrib/math/math-inl.h>

#include <numbers>

#include "codelets/integrate/geometry.hpp"

HWY_BEFORE_NAMESPACE();
namespace asterism::integrate::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Doubles = hn::CappedTag<double, widest_vector>;
using Vector = hn::Vec<Doubles>;
using std::numbers::pi;

HWY_INLINE Vector all(double value) { return hn::Set(Doubles(), value); }

HWY_INLINE Vector angle_of(Vector x, Vector y) {
  const Vector larger = hn::Max(hn::Max(hn::Abs(x), hn::Abs(y)), all(1e-300));
  Vector angle = hn::Atan(Doubles(), hn::Min(hn::Abs(x), hn::Abs(y)) / larger);
  angle = hn::IfThenElse(hn::Abs(y) > hn::Abs(x), all(pi / 2) - angle, angle);
  angle = hn::IfThenElse(x < all(0), all(pi) - angle, angle);
  return hn::IfThenElse(y < all(0), hn::Neg(angle), angle);
}

// A slanting ray is absorbed beyond where it enters the sensor. Returns the ratio of the radii.
HWY_INLINE Vector parallax_ratio(const RadialGeometry& g, Vector radius_squared) {
  Vector ratio = all(1);
  for (int round = 0; round < 4; ++round) {
    const Vector path = hn::Sqrt(radius_squared * ratio * ratio + all(g.distance * g.distance));
    const Vector depth = hn::Min(path * all(g.attenuation * g.thickness / g.distance), all(100));
    const Vector mean_depth = all(1) - depth / hn::Expm1(Doubles(), depth);
    ratio = path / (path + mean_depth * all(1 / g.attenuation));
  }
  return ratio;
}

struct Rays {
  Vector x, y, z;
  /// The square of the distance to where the pixel is, parallax or not.
  Vector to_pixel;
};

HWY_INLINE Rays rays_to(const RadialGeometry& g, const Points& points, std::size_t first) {
  const Vector columns = hn::Iota(Doubles(), points.first_column + static_cast<double>(first));
  Vector a = all(g.origin[0] + g.step[0] * points.row);
  Vector b = all(g.origin[1]) + all(g.step[1]) * columns;
  const Vector radius_squared = a * a + b * b;
  if (g.attenuation > 0) {
    const Vector ratio = parallax_ratio(g, radius_squared);
    a = a * ratio;
    b = b * ratio;
  }
  const auto along = [&](const std::array<double, 3>& axis) HWY_ATTR {
    return a * all(axis[0]) + b * all(axis[1]) + all(g.distance * axis[2]);
  };
  return {along(g.rotation[0]), along(g.rotation[1]), along(g.rotation[2]),
          radius_squared + all(g.distance * g.distance)};
}

HWY_INLINE Vector measure(Quantity quantity, const Rays& rays) {
  const Vector across_squared = rays.x * rays.x + rays.y * rays.y;
  if (quantity == Quantity::radius) return hn::Sqrt(across_squared);
  if (quantity == Quantity::two_theta) return angle_of(rays.z, hn::Sqrt(across_squared));
  // (1 - cos 2θ) / 2, in the form that does not cancel near the beam.
  const Vector length = hn::Sqrt(across_squared + rays.z * rays.z);
  const Vector sum = length + hn::Abs(rays.z);
  const Vector sine_squared =
      hn::IfThenElse(rays.z > all(0), across_squared, sum * sum) / (all(2) * length * sum);
  if (quantity == Quantity::sine_squared) return sine_squared;
  const Vector sine = hn::Sqrt(sine_squared);
  return quantity == Quantity::inverse_sine ? all(1) / sine : sine;
}

}  // namespace

void locate_kernel(const RadialGeometry& g, const Points& points, double* radial, double* chi) {
  const Doubles d;
  for (std::size_t i = 0; i < points.count; i += hn::Lanes(d)) {
    const Rays rays = rays_to(g, points, i);
    hn::StoreU(all(g.scale) * measure(g.quantity, rays), d, radial + i);
    if (chi != nullptr) hn::StoreU(all(180 / pi) * angle_of(rays.x, rays.y), d, chi + i);
  }
}

void responses_kernel(const RadialGeometry& g, const Points& points, double* responses) {
  const Doubles d;
  for (std::size_t i = 0; i < points.count; i += hn::Lanes(d)) {
    const auto [x, y, z, to_pixel] = rays_to(g, points, i);
    Vector response = all(1);
    if (g.corrects_solid_angle)
      response = all(g.distance * g.distance * g.distance) / (to_pixel * hn::Sqrt(to_pixel));
    if (g.corrects_polarization) {
      const Vector share =
          (z * z - all(g.polarization) * (x * x - y * y)) / (x * x + y * y + z * z);
      response = response * (all(1) + share) * all(0.5);
    }
    hn::StoreU(response, d, responses + i);
  }
}

}  // namespace asterism::integrate::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace asterism::integrate {

HWY_EXPORT(locate_kernel);
HWY_EXPORT(responses_kernel);

void locate(const RadialGeometry& geometry, const Points& points, double* radial, double* chi) {
  HWY_DYNAMIC_DISPATCH(locate_kernel)(geometry, points, radial, chi);
}

void find_responses(const RadialGeometry& geometry, const Points& points, double* responses) {
  HWY_DYNAMIC_DISPATCH(responses_kernel)(geometry, points, responses);
}

}  // namespace asterism::integrate
#endif
