#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>

namespace asterism {

/// A random number generator. It is SplitMix64, because the standard library's distributions differ
/// between implementations.
class Random {
 public:
  Random(std::uint64_t seed, std::uint64_t stream) : state_(seed) {
    state_ = next() + stream * 0xd1342543de82ef95U;
  }

  std::uint64_t next() {
    std::uint64_t bits = state_ += 0x9e3779b97f4a7c15U;
    bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111ebU;
    return bits ^ (bits >> 31U);
  }

  /// Rounded to four decimals, so that a text file holds it exactly.
  double between(double low, double high) {
    return std::round(1e4 * std::lerp(low, high, static_cast<double>(next() >> 11U) * 0x1p-53)) /
           1e4;
  }

  /// The sum of four uniform numbers: mean 0, variance 1, and close to normal.
  float noise() {
    const std::uint64_t bits = next();
    const auto sum = static_cast<int>((bits & 0xffffU) + (bits >> 16U & 0xffffU) +
                                      (bits >> 32U & 0xffffU) + (bits >> 48U));
    return static_cast<float>(sum - 2 * 0xffff) * (std::numbers::sqrt3_v<float> / 65536);
  }

 private:
  std::uint64_t state_;
};

}  // namespace asterism
