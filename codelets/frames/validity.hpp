#pragma once

#include <cfloat>
#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "base/host_device.hpp"
#include "io/core/pixel_type.hpp"

namespace asterism::frames {

/// The reason why a value is no count. Of several rules, the first is the one that is reported.
enum Rule : unsigned {
  own_mask_rule,
  not_finite_rule,
  marker_rule,
  dummy_rule,
  too_high_rule,
  too_low_rule,
  rule_count,
  no_rule = rule_count
};

/// A range of values that includes both ends. It is empty if `low` is above `high`.
template <class T>
struct Values {
  T low;
  T high;

  [[nodiscard]] ASTERISM_SHARED bool include(T raw) const { return (raw >= low) & (raw <= high); }
};

/// The values of one type that are counts, in the detector's own unit: those within `limits` that
/// are neither markers nor dummies.
template <class T>
struct ValidValues {
  Values<T> limits;
  Values<T> markers;
  Values<T> own_dummies;
  Values<T> given_dummies;
  /// Surely valid. Kernels look at the rest only for other values.
  Values<T> plain;

  /// The ends of 32-bit integers are markers on any detector, and stay so when saved as floats.
  [[nodiscard]] static ASTERISM_SHARED bool is_always_marker(T raw) {
    if constexpr (std::is_same_v<T, std::uint32_t>) {
      return raw >= UINT32_MAX - 2;
    } else if constexpr (std::is_same_v<T, std::int32_t>) {
      return (raw == INT32_MAX) | (raw == INT32_MIN);
    } else if constexpr (std::is_same_v<T, float>) {
      return (raw == 0x1p32F) | (raw == 0x1p31F) | (raw == -0x1p31F);
    } else {
      return false;
    }
  }

  [[nodiscard]] ASTERISM_SHARED bool include(T raw) const {
    return limits.include(raw) & !is_always_marker(raw) & !markers.include(raw) &
           !own_dummies.include(raw) & !given_dummies.include(raw);
  }

  [[nodiscard]] ASTERISM_SHARED Rule rule_for(T raw) const {
    if constexpr (std::is_same_v<T, float>) {
      if (raw == io::masked_pixel) return own_mask_rule;
      if (!(fabsf(raw) <= FLT_MAX)) return not_finite_rule;
    }
    if (is_always_marker(raw) || markers.include(raw)) return marker_rule;
    if (own_dummies.include(raw) || given_dummies.include(raw)) return dummy_rule;
    if (raw > limits.high) return too_high_rule;
    return raw < limits.low ? too_low_rule : no_rule;
  }
};

/// The ValidValues before their type is known. PixelRules decides them.
struct Validity {
  static constexpr Values<double> nothing = {HUGE_VAL, -HUGE_VAL};

  Values<double> limits = {-HUGE_VAL, HUGE_VAL};
  Values<double> markers = nothing;
  /// The file's, and the user's.
  Values<double> own_dummies = nothing;
  Values<double> given_dummies = nothing;

  template <class T>
  [[nodiscard]] ValidValues<T> of_type() const {
    constexpr double below_markers = 0x1p31 - 128;
    ValidValues<T> valid{
        narrowed<T>(limits), narrowed<T>(markers), narrowed<T>(own_dummies),
        narrowed<T>(given_dummies),
        narrowed<T>({greater(limits.low, -below_markers), lesser(limits.high, below_markers)})};
    if constexpr (std::is_same_v<T, float>)
      valid.limits.low = greater(valid.limits.low, std::nextafter(io::masked_pixel, 0.0F));
    // The plain values are those around 1, up to the nearest on each side that are left out.
    const Values<T> holes[] = {valid.markers, valid.own_dummies, valid.given_dummies};
    for (const Values<T>& hole : holes) {
      if (hole.low > hole.high) continue;
      if (hole.high < 1) {
        valid.plain.low = greater(valid.plain.low, next(hole.high, 1));
      } else if (hole.low > std::numeric_limits<T>::lowest()) {
        valid.plain.high = lesser(valid.plain.high, next(hole.low, -1));
      } else {
        valid.plain = narrowed<T>(nothing);
      }
    }
    return valid;
  }

 private:
  template <class T>
  static T next(T value, int direction) {
    if constexpr (std::is_integral_v<T>) {
      return static_cast<T>(std::int64_t{value} + direction);
    } else {
      return std::nextafter(value, static_cast<T>(direction) * FLT_MAX);
    }
  }

  template <class T>
  static Values<T> narrowed(const Values<double>& values) {
    constexpr T least = std::numeric_limits<T>::lowest();
    constexpr T most = std::numeric_limits<T>::max();
    const double low =
        greater<double>(std::is_integral_v<T> ? std::ceil(values.low) : values.low, least);
    const double high =
        lesser<double>(std::is_integral_v<T> ? std::floor(values.high) : values.high, most);
    if (low > high) return {most, least};
    return {static_cast<T>(low), static_cast<T>(high)};
  }
};

}  // namespace asterism::frames
