#pragma once

#include <algorithm>
#include <cmath>

#include "base/host_device.hpp"
#include "base/span.hpp"

namespace asterism {

/// Evenly spaced places.
struct GridAxis {
  double from;
  double step;
  int count;

  [[nodiscard]] ASTERISM_SHARED double at(int i) const { return from + i * step; }
  [[nodiscard]] double last() const { return at(count - 1); }
};

/// The lowest and the highest array index at which some voxels land.
struct IndexRange {
  double low = HUGE_VAL;
  double high = -HUGE_VAL;

  void include(double index) {
    low = std::min(low, index);
    high = std::max(high, index);
  }
  /// Whether interpolation needs any of `size` samples.
  [[nodiscard]] bool meets(int size) const { return high > -1 && low < size; }
  /// The indices that interpolation needs, within 0 to size - 1; at least one.
  [[nodiscard]] Span within(int size) const {
    constexpr double no_weight = 1e-7;
    const auto first = static_cast<int>(std::clamp(std::floor(low + no_weight), 0.0, size - 1.0));
    const auto last = static_cast<int>(std::clamp(std::ceil(high - no_weight), 0.0, size - 1.0));
    return {first, last - first + 1};
  }
};

}  // namespace asterism
