#pragma once

#include <numbers>

namespace asterism {

inline constexpr double radians_per_degree = std::numbers::pi / 180;

}  // namespace asterism
