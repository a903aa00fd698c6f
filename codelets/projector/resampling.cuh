#pragma once

// Linear interpolation along columns on a GPU. A warp takes consecutive places of one column, so
// its loads are neighbours. Texture units would keep only 8 bits of each weight.

#include "codelets/projector/upright_rays.hpp"

namespace asterism::projector {

inline constexpr int warp = 32;

/// Rounds down without the slow conversion unit, for places within ±2^22.
__device__ inline int round_down(float place, float& below) {
  constexpr float no_fraction_bits = 12582912.0F;
  const float rounded = __fadd_rd(place, no_fraction_bits);
  below = rounded - no_fraction_bits;
  return __float_as_int(rounded) - __float_as_int(no_fraction_bits);
}

/// sum + the pair at sample `index`.
__device__ inline float add_sample(const ColumnPair& pair, int index, float sum) {
  if (static_cast<unsigned>(index) >= static_cast<unsigned>(pair.count)) return sum;
  return fmaf(pair.upper_share, __ldg(pair.upper + index),
              fmaf(pair.lower_share, __ldg(pair.lower + index), sum));
}

/// sum + the pair at a place between its samples, which may lie beyond them unless it `is_inside`.
template <bool is_inside = false>
__device__ inline float add_between(const ColumnPair& pair, float place, float sum) {
  float below = 0;
  const int index = round_down(place, below);
  const float* lower = pair.lower + index;
  const float* upper = pair.upper + index;
  const bool has_low =
      is_inside || static_cast<unsigned>(index) < static_cast<unsigned>(pair.count);
  const bool has_high =
      is_inside || static_cast<unsigned>(index + 1) < static_cast<unsigned>(pair.count);
  const float low = fmaf(pair.upper_share, has_low ? __ldg(upper) : 0,
                         pair.lower_share * (has_low ? __ldg(lower) : 0));
  const float slope = fmaf(pair.upper_share, has_high ? __ldg(upper + 1) : 0,
                           fmaf(pair.lower_share, has_high ? __ldg(lower + 1) : 0, -low));
  return fmaf(place - below, slope, sum + low);
}

/// sums[n] += the pair at first + n · warp · step. All lanes of the warp call it together.
template <int each>
__device__ inline void add_column(const ColumnPair& pair, float first, float step,
                                  float (&sums)[each]) {
  const auto place_of = [&](int n) { return fmaf(static_cast<float>(n * warp), step, first); };
  const float last = place_of(each - 1);
  // Most columns need no check of their ends, which would be a third of the work.
  if (__all_sync(~0U, fminf(first, last) >= 0 &&
                          fmaxf(first, last) < static_cast<float>(pair.count - 1))) {
#pragma unroll
    for (int n = 0; n < each; ++n) sums[n] = add_between<true>(pair, place_of(n), sums[n]);
  } else {
#pragma unroll
    for (int n = 0; n < each; ++n) sums[n] = add_between(pair, place_of(n), sums[n]);
  }
}

/// Calls `launch` with the number of places that each thread should take of a column of `count`.
/// More of them share the work that is done once for a column.
template <class Launch>
void with_places_each(int count, Launch launch) {
  if (count <= warp) return launch(std::integral_constant<int, 1>());
  if (count <= 4 * warp) return launch(std::integral_constant<int, 4>());
  launch(std::integral_constant<int, 8>());
}

}  // namespace asterism::projector
