#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "codelets/detector/rays_cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

// After highway.h.
#include <hwy/contrib/math/math-inl.h>

#include <numbers>

#include "codelets/detector/rays.hpp"

HWY_BEFORE_NAMESPACE();
namespace asterism::detector::HWY_NAMESPACE {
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
HWY_INLINE Vector parallax_ratio(const RadialGeometry& g, Vector radius_squared, Vector height) {
  Vector ratio = all(1);
  for (int round = 0; round < 4; ++round) {
    const Vector path = hn::Sqrt(radius_squared * ratio * ratio + height * height);
    const Vector depth = hn::Min(path * all(g.attenuation * g.thickness) / height, all(100));
    const Vector mean_depth = all(1) - depth / hn::Expm1(Doubles(), depth);
    ratio = path / (path + mean_depth * all(1 / g.attenuation));
  }
  return ratio;
}

struct Rays {
  Vector x, y, z;
  /// The square of the distance to where the pixel is, parallax or not.
  Vector to_pixel;
  /// The sample's distance from the pixel's plane.
  Vector height;
};

/// As much of the run as a surface takes at once.
HWY_INLINE PixelRun part_from(PixelRun run, std::size_t first) {
  run.first_column += first;
  run.count = std::min(run.count - first, PixelRun::longest);
  return run;
}

/// Calls `body(i, rays)` for each vector of the run's pixels, which starts at the `i`th.
template <class Body>
HWY_INLINE void for_each_vector(const RadialGeometry& g, const PixelRun& run, bool needs_normals,
                                Body body) {
  const Doubles d;
  RunVectors places{};
  RunVectors normals;
  needs_normals = needs_normals || g.attenuation > 0;
  if (needs_normals) normals = {};
  for (std::size_t first = 0; first < run.count; first += PixelRun::longest) {
    const PixelRun part = part_from(run, first);
    g.surface->locate(part, places);
    if (needs_normals) g.surface->find_normals(part, normals);
    for (std::size_t i = 0; i < part.count; i += hn::Lanes(d)) {
      Vector a = hn::LoadU(d, &places[0][i]);
      Vector b = hn::LoadU(d, &places[1][i]);
      Vector c = hn::LoadU(d, &places[2][i]) + all(g.distance);
      const Vector to_pixel = a * a + b * b + c * c;
      const auto normal = [&](std::size_t axis)
                              HWY_ATTR { return hn::LoadU(d, &normals[axis][i]); };
      const Vector height = needs_normals ? a * normal(0) + b * normal(1) + c * normal(2) : c;
      if (g.attenuation > 0) {
        const Vector ratio = parallax_ratio(g, to_pixel - height * height, height);
        const Vector rest = (all(1) - ratio) * height;
        a = a * ratio + rest * normal(0);
        b = b * ratio + rest * normal(1);
        c = c * ratio + rest * normal(2);
      }
      const auto along = [&](const std::array<double, 3>& axis) HWY_ATTR {
        return a * all(axis[0]) + b * all(axis[1]) + c * all(axis[2]);
      };
      body(first + i, Rays{along(g.rotation[0]), along(g.rotation[1]), along(g.rotation[2]),
                           to_pixel, height});
    }
  }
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

void locate_kernel(const RadialGeometry& g, const PixelRun& run, double* radial, double* chi) {
  const Doubles d;
  for_each_vector(g, run, false, [&](std::size_t i, const Rays& rays) HWY_ATTR {
    hn::StoreU(all(g.scale) * measure(g.quantity, rays), d, radial + i);
    if (chi != nullptr) hn::StoreU(all(180 / pi) * angle_of(rays.x, rays.y), d, chi + i);
  });
}

void rays_kernel(const RadialGeometry& g, const PixelRun& run, std::array<double*, 3> axes) {
  for_each_vector(g, run, false, [&](std::size_t i, const Rays& rays) HWY_ATTR {
    hn::StoreU(rays.x, Doubles(), axes[0] + i);
    hn::StoreU(rays.y, Doubles(), axes[1] + i);
    hn::StoreU(rays.z, Doubles(), axes[2] + i);
  });
}

void responses_kernel(const RadialGeometry& g, const PixelRun& run, double* responses) {
  const Doubles d;
  RunValues areas{};
  for_each_vector(g, run, true, [&](std::size_t i, const Rays& rays) HWY_ATTR {
    const auto [x, y, z, to_pixel, height] = rays;
    Vector response = all(1);
    if (g.corrects_solid_angle) {
      if (i % PixelRun::longest == 0) g.surface->find_areas(part_from(run, i), areas);
      response = hn::LoadU(d, &areas[i % PixelRun::longest]) * height * height * height /
                 (to_pixel * hn::Sqrt(to_pixel));
    }
    if (g.corrects_polarization) {
      const Vector share =
          (z * z - all(g.polarization) * (x * x - y * y)) / (x * x + y * y + z * z);
      response = response * (all(1) + share) * all(0.5);
    }
    hn::StoreU(response, d, responses + i);
  });
}

}  // namespace asterism::detector::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace asterism::detector {

HWY_EXPORT(locate_kernel);
HWY_EXPORT(rays_kernel);
HWY_EXPORT(responses_kernel);

void locate(const RadialGeometry& geometry, const PixelRun& run, double* radial, double* chi) {
  HWY_DYNAMIC_DISPATCH(locate_kernel)(geometry, run, radial, chi);
}

void find_rays(const RadialGeometry& geometry, const PixelRun& run, std::array<double*, 3> axes) {
  HWY_DYNAMIC_DISPATCH(rays_kernel)(geometry, run, axes);
}

void find_responses(const RadialGeometry& geometry, const PixelRun& run, double* responses) {
  HWY_DYNAMIC_DISPATCH(responses_kernel)(geometry, run, responses);
}

}  // namespace asterism::detector
#endif
