#pragma once

#include <cmath>
#include <cstdint>

#include "base/host_device.hpp"

// Single-precision functions without branches or calls, so that loops over them vectorise and every
// device gets the same values.

namespace asterism {

/// For |x| < 2^22.
ASTERISM_SHARED float nearest_whole(float x) {
  constexpr float no_fraction_bits = 12582912.0F;
  return (x + no_fraction_bits) - no_fraction_bits;
}

/// sin(2 pi turns), within 2e-7.
ASTERISM_SHARED float sine_of_turns(float turns) {
  const float reduced = turns - nearest_whole(turns);
  const float x = 6.28318531F * copysignf(lesser(fabsf(reduced), 0.5F - fabsf(reduced)), reduced);
  const float s = x * x;
  return x + x * s *
                 (-1.0F / 6 + s * (1.0F / 120 + s * (-1.0F / 5040 +
                                                     s * (1.0F / 362880 - s * (1.0F / 39916800)))));
}

ASTERISM_SHARED float cosine_of_turns(float turns) {
  return sine_of_turns(turns - nearest_whole(turns) + 0.25F);
}

/// 2^x within 3e-7 of its value; x is clamped to the range of normal numbers.
ASTERISM_SHARED float power_of_two(float x) {
  x = lesser(greater(x, -125.0F), 125.0F);
  const float whole = nearest_whole(x);
  const float y = 0.693147181F * (x - whole);
  const float fraction =
      1 +
      y * (1 + y * (0.5F + y * (1.0F / 6 + y * (1.0F / 24 + y * (1.0F / 120 + y * (1.0F / 720))))));
  const std::int32_t bits = (static_cast<std::int32_t>(whole) + 127) << 23;
#ifdef __CUDA_ARCH__
  return fraction * __int_as_float(bits);
#else
  return fraction * __builtin_bit_cast(float, bits);
#endif
}

/// log2(x) within 2e-7 and a rounding of the result, for a normal x above 0.
ASTERISM_SHARED float binary_logarithm(float x) {
  // The fraction comes to lie between the roots of 1/2 and of 2.
  constexpr std::int32_t root_of_half = 0x3f3504f3;
#ifdef __CUDA_ARCH__
  const std::int32_t bits = __float_as_int(x);
#else
  const auto bits = __builtin_bit_cast(std::int32_t, x);
#endif
  const auto whole = static_cast<float>((bits - root_of_half) >> 23);
  const float fraction = x * power_of_two(-whole);
  const float t = (fraction - 1) / (fraction + 1);
  const float s = t * t;
  return whole + 2.88539008F * t * (1 + s * (1.0F / 3 + s * (1.0F / 5 + s * (1.0F / 7))));
}

}  // namespace asterism
