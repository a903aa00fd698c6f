#pragma once

// Linear interpolation along columns on a GPU. A warp takes consecutive places of one column, so
// its loads are neighbours. Texture units would keep only 8 bits of each weight.

#include <algorithm>

#include "codelets/projector/upright_rays.hpp"

namespace asterism::projector {

inline constexpr int warp = 32;

/// A place within ±2^22 that is rounded by an addition, which spares the slow conversion unit. The
/// sum's bits are the whole number plus `bias`.
struct Rounded {
  static constexpr float no_fraction_bits = 12582912.0F;
  static constexpr int bias = 0x4B400000;

  int bits;
  /// From the whole number to the place.
  float beyond;

  __device__ static Rounded down(float place) {
    return of(place, __fadd_rd(place, no_fraction_bits));
  }
  __device__ static Rounded to_nearest(float place) { return of(place, place + no_fraction_bits); }
  [[nodiscard]] __device__ int index() const { return bits - bias; }

 private:
  __device__ static Rounded of(float place, float sum) {
    return {__float_as_int(sum), place - (sum - no_fraction_bits)};
  }
};

/// A column in global memory, whose samples take one instruction to find. The compiler must not see
/// how its address is made, or it makes it anew for each sample.
class Column {
 public:
  __device__ explicit Column(const float* first) {
    asm("sub.s64 %0, %1, %2;" : "=l"(biased_) : "l"(first), "n"(sizeof(float) * Rounded::bias));
  }
  [[nodiscard]] __device__ const float* at(const Rounded& place) const {
    const float* sample = nullptr;
    asm volatile("mad.wide.s32 %0, %1, 4, %2;" : "=l"(sample) : "r"(place.bits), "l"(biased_));
    __builtin_assume(__isGlobal(sample));
    return sample;
  }

 private:
  const float* biased_;
};

/// The four samples of a pair around a place.
struct Samples {
  float2 lower;
  float2 upper;
  float beyond;

  /// The place may lie beyond the samples unless it `is_inside`.
  template <bool is_inside = false>
  __device__ static Samples around(const ColumnPair& pair, float place) {
    const Rounded row = Rounded::down(place);
    const float* lower = Column(pair.lower).at(row);
    const float* upper = Column(pair.upper).at(row);
    const auto count = static_cast<unsigned>(pair.count);
    const bool has_low = is_inside || static_cast<unsigned>(row.index()) < count;
    const bool has_high = is_inside || static_cast<unsigned>(row.index() + 1) < count;
    return {{has_low ? lower[0] : 0, has_high ? lower[1] : 0},
            {has_low ? upper[0] : 0, has_high ? upper[1] : 0},
            row.beyond};
  }

  [[nodiscard]] __device__ float added_to(float sum, const ColumnPair& pair) const {
    const float low = fmaf(pair.upper_share, upper.x, pair.lower_share * lower.x);
    const float slope = fmaf(pair.upper_share, upper.y, fmaf(pair.lower_share, lower.y, -low));
    return fmaf(beyond, slope, sum + low);
  }
};

template <bool is_inside, int each>
__device__ void add_places(const ColumnPair& pair, float first, float step, float (&sums)[each]) {
  constexpr int batch = each < 4 ? each : 4;
  static_assert(each % batch == 0);
#pragma unroll
  for (int done = 0; done < each; done += batch) {
    Samples samples[batch];
#pragma unroll
    for (int n = 0; n < batch; ++n)
      samples[n] = Samples::around<is_inside>(pair, fmaf((done + n) * warp, step, first));
    // Or the compiler saves registers by waiting for one place's samples before it asks for more.
    __syncwarp();
#pragma unroll
    for (int n = 0; n < batch; ++n) sums[done + n] = samples[n].added_to(sums[done + n], pair);
  }
}

/// sums[n] += the pair at first + n · warp · step. All lanes of the warp call it together.
template <int each>
__device__ void add_column(const ColumnPair& pair, float first, float step, float (&sums)[each]) {
  const float last = fmaf((each - 1) * warp, step, first);
  // Most columns need no check of their ends, which would be a third of the work.
  if (__all_sync(~0U, fminf(first, last) >= 0 &&
                          fmaxf(first, last) < static_cast<float>(pair.count - 1))) {
    add_places<true>(pair, first, step, sums);
  } else {
    add_places<false>(pair, first, step, sums);
  }
}

/// Calls `launch` with the one of `choices` that is best as the number of places that each thread
/// takes of a column of `count`. More of them share the work that is done once for a column, but
/// leave more of the last warp idle.
template <int... choices, class Launch>
void with_places_each(int count, Launch launch) {
  constexpr int places_in_overhead = 3;
  const auto cost_of = [&](int each) {
    return divide_up(count, warp * each) * (each + places_in_overhead);
  };
  const int best = std::min({choices...}, [&](int a, int b) { return cost_of(a) < cost_of(b); });
  ((best == choices ? launch(std::integral_constant<int, choices>()) : void()), ...);
}

}  // namespace asterism::projector
