#pragma once

#include <cmath>
#include <numbers>

#include "base/maths/sin_cos.hpp"

namespace asterism {

inline constexpr double radians_per_degree = std::numbers::pi / 180;

/// Exact at right angles, so that level and upright geometries are recognised.
inline SinCos sin_cos_of(double degrees) {
  const double radians = std::remainder(degrees, 360) * radians_per_degree;
  const auto snapped = [](double value) { return std::abs(value) < 1e-14 ? 0 : value; };
  return {snapped(std::cos(radians)), snapped(std::sin(radians))};
}

}  // namespace asterism
