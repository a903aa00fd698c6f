#pragma once

#include <cfloat>
#include <cmath>
#include <limits>
#include <type_traits>

#include "runtime/host_device.hpp"

namespace asterism::frames {

/// Which values of one type are measurements.
template <class T>
struct ValidValues {
  T dummy_low;
  T dummy_high;
  T largest;

  [[nodiscard]] ASTERISM_SHARED bool include(T raw) const {
    bool is_valid = (raw < dummy_low) | (raw > dummy_high);
    if constexpr (std::is_floating_point_v<T>) is_valid &= raw >= -largest;
    return is_valid & (raw <= largest);
  }
};

/// Values from `dummy_low` to `dummy_high`, above `largest` or not finite are left out.
struct Validity {
  double dummy_low = HUGE_VAL;
  double dummy_high = -HUGE_VAL;
  double largest = HUGE_VAL;

  template <class T>
  [[nodiscard]] ValidValues<T> of_type() const {
    constexpr T least = std::numeric_limits<T>::lowest();
    constexpr T most = std::numeric_limits<T>::max();
    const double low =
        greater<double>(std::is_integral_v<T> ? std::ceil(dummy_low) : dummy_low, least);
    const double high =
        lesser<double>(std::is_integral_v<T> ? std::floor(dummy_high) : dummy_high, most);
    const auto top = static_cast<T>(lesser<double>(largest, most));
    if (low > high) return {most, least, top};
    return {static_cast<T>(low), static_cast<T>(high), top};
  }
};

}  // namespace asterism::frames
