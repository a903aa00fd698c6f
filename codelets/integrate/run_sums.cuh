#pragma once

#include "codelets/integrate/bin.hpp"

// The sums over one run on a GPU. Each of a warp's four parts takes every fourth share, with a
// frame in each lane. Most GPUs are slow in double precision, so chunks of a run are summed in
// single precision, with the signal's rounding errors kept apart, and only their totals are
// doubles.
namespace asterism::integrate {

inline constexpr unsigned warp_lanes = 32;
inline constexpr unsigned all_lanes = 0xffffffffU;
inline constexpr unsigned parts = warp_lanes / frame_group;
inline constexpr unsigned shares_per_lane = 8;

/// The variances of counts, which are the counts themselves.
struct PoissonVariances {
  static constexpr bool are_given = false;

  float least;

  __device__ PoissonVariances(const Binning& b, const TilePlace& /*place*/, std::size_t /*frame*/)
      : least(static_cast<float>(b.least_variance)) {}

  template <class Real>
  __device__ Real of(unsigned /*pixel*/, Real raw) const {
    return fmax(raw, static_cast<Real>(least));
  }
};

/// The variances of one frame's tile, from an image.
struct GivenVariances {
  static constexpr bool are_given = true;

  const float* first;
  unsigned width;

  __device__ GivenVariances(const Binning& b, const TilePlace& place, std::size_t frame)
      : first(b.variances + lesser(frame, b.frames - 1) * b.variance_pitch +
              place.top * b.tiling.width + place.left),
        width(static_cast<unsigned>(b.tiling.width)) {}

  template <class Real>
  __device__ Real of(unsigned pixel, Real /*raw*/) const {
    return __ldg(first + pixel / tile_columns * width + pixel % tile_columns);
  }
};

/// A run, and this lane's frame of its tile.
template <class T, class Variances>
struct FrameRun {
  const PixelTerms* terms;
  const BinWeight* shares;
  const BinRun& run;
  const T* pixels;
  /// For each pixel of the tile, a bit for each frame in which it is no count.
  const std::uint8_t* invalid;
  Variances variances;
};

/// The fields that are summed. With `counts`, all but the signal and its variance are the run's.
enum class SummedFields { counts, plain, spread };

template <class Real>
__device__ __forceinline__ Real sum_of_parts(Real sum) {
#pragma unroll
  for (unsigned apart = frame_group; apart < warp_lanes; apart *= 2)
    sum += __shfl_xor_sync(all_lanes, sum, apart);
  return sum;
}

__device__ __forceinline__ unsigned part_of_lane() {
  return threadIdx.x % warp_lanes / frame_group;
}

/// The one of four that belongs to this lane's part.
template <class Real>
__device__ __forceinline__ Real of_part(Real first, Real second, Real third, Real fourth) {
  const unsigned part = part_of_lane();
  return part < 2 ? (part == 0 ? first : second) : (part == 2 ? third : fourth);
}

/// A lane's totals of a run.
struct LaneTotals {
  /// Of this lane's shares.
  double signal = 0;
  /// Of all parts' shares. Each part has one of the four fields after the signal, and each but the
  /// first has one of the three fields of the spread.
  double plain = 0;
  double spread = 0;
};

/// One share of one frame. It is zero if it does not count.
template <class Real>
struct Term {
  Real c = 0;
  Real raw = 0;
  Real signal = 0;
  Real variance = 0;
  Real normalisation = 0;
};

/// Bounds as seen from their middle, where they keep their precision however close they are.
template <class Real>
struct CentredBounds {
  Real middle;
  Real low;
  Real high;

  __device__ explicit CentredBounds(const Bounds& bounds)
      : middle(static_cast<Real>(isinf(bounds.low) ? 0 : (bounds.low + bounds.high) / 2)),
        low(static_cast<Real>(bounds.low - middle)),
        high(static_cast<Real>(bounds.high - middle)) {}

  /// Whether signal / n lies within them, for n of either sign.
  __device__ bool include(Real signal, Real n) const {
    const Real deviation = fma(-middle, n, signal);
    const Real from_low = fma(-low, n, deviation);
    const Real from_high = fma(-high, n, deviation);
    return (fmin(from_low, from_high) <= 0) & (fmax(from_low, from_high) >= 0) & (low <= high);
  }
};

template <SummedFields wanted, class Real, class Run>
__device__ __forceinline__ Term<Real> term_of(const Run& r, const BinWeight* share, bool exists,
                                              const CentredBounds<Real>& bounds) {
  const uint2 stored = exists ? __ldg(reinterpret_cast<const uint2*>(share)) : uint2{};
  const Real c = __uint_as_float(stored.y);
  const auto raw = static_cast<Real>(r.pixels[stored.x]);
  if constexpr (wanted == SummedFields::counts) {
    const Real count = exists ? raw : 0;
    return {c, count, count, r.variances.of(stored.x, count)};
  } else {
    const float2 terms = __ldg(reinterpret_cast<const float2*>(r.terms) + stored.x);
    bool counts = exists & (r.invalid[stored.x] >> threadIdx.x % frame_group) % 2 == 0;
    if constexpr (wanted == SummedFields::spread) counts &= bounds.include(raw - terms.y, terms.x);
    return {counts ? c : 0, counts ? raw : 0, counts ? raw - terms.y : 0,
            counts ? r.variances.of(stored.x, raw) : 0, terms.x};
  }
}

/// Adds the `count` shares of a chunk. Returns false, and adds nothing, if single precision would
/// lose a count or leave its range.
template <SummedFields wanted, class Run>
__device__ __forceinline__ bool add_chunk(const Run& r, const BinWeight* shares, unsigned count,
                                          const CentredBounds<float>& bounds, LaneTotals& totals) {
  const unsigned part = part_of_lane();
  float sums[plain_fields] = {};
  float signal_error = 0;
  float peak = 0;
  float signals[shares_per_lane] = {};
  float normalisations[shares_per_lane] = {};
#pragma unroll
  for (unsigned k = 0; k < shares_per_lane; ++k) {
    if (k % 2 == 0 && k * parts >= count) break;
    const auto [c, raw, signal, variance, n] =
        term_of<wanted>(r, shares + part + k * parts, k * parts + part < count, bounds);
    peak = fmaxf(peak, wanted == SummedFields::counts ? fabsf(raw) : fabsf(raw) + fabsf(signal));
    const float sum = fmaf(c, signal, sums[signal_sum]);
    signal_error += fmaf(c, signal, sums[signal_sum] - sum);
    sums[signal_sum] = sum;
    sums[variance_sum] += c * c * variance;
    if constexpr (wanted == SummedFields::counts) continue;
    signals[k] = c * signal;
    normalisations[k] = c * n;
    sums[normalisation_sum] += normalisations[k];
    sums[count_sum] += c;
    sums[share_square_sum] += c * c;
  }
  const auto is_outside = [](float size, float most) {
    return (size > most) | (size != 0 & size < 0x1p-36F);
  };
  bool needs_double =
      is_outside(peak, 0x1p19F) | is_outside(fabsf(sums[normalisation_sum]), 0x1p30F);
  if constexpr (decltype(r.variances)::are_given)
    needs_double |= is_outside(sums[variance_sum], 0x1p100F);
  if (__any_sync(all_lanes, needs_double)) return false;
  totals.signal += static_cast<double>(sums[signal_sum]) + signal_error;
  if constexpr (wanted == SummedFields::counts) {
    totals.plain += sum_of_parts(sums[variance_sum]);
    return true;
  }
  const float normalisation = sum_of_parts(sums[normalisation_sum]);
  totals.plain += of_part(normalisation, sum_of_parts(sums[count_sum]),
                          sum_of_parts(sums[variance_sum]), sum_of_parts(sums[share_square_sum]));
  if constexpr (wanted == SummedFields::spread) {
    // The squares are summed about the chunk's mean, because they will all but cancel.
    const float ratio = __fdividef(sum_of_parts(sums[signal_sum]), normalisation);
    const float mean = isfinite(ratio) ? ratio : 0;
    float squares = 0;
    float mixed = 0;
    float weights = 0;
#pragma unroll
    for (unsigned k = 0; k < shares_per_lane; ++k) {
      const float deviation = fmaf(-mean, normalisations[k], signals[k]);
      squares += deviation * deviation;
      mixed += deviation * normalisations[k];
      weights += normalisations[k] * normalisations[k];
    }
    squares = sum_of_parts(squares);
    mixed = sum_of_parts(mixed);
    weights = sum_of_parts(weights);
    const double m = mean;
    totals.spread += of_part(0.0F, squares, mixed, weights) +
                     m * (of_part(0.0F, 2 * mixed, weights, 0.0F) + m * (part == 1 ? weights : 0));
  }
  return true;
}

/// The same in double precision. Each lane goes through all the shares, for its own fields.
template <SummedFields wanted, class Run>
__device__ __forceinline__ void add_chunk_in_double(const Run& r, const BinWeight* shares,
                                                    unsigned count, const Bounds& given,
                                                    LaneTotals& totals) {
  const CentredBounds<double> bounds(given);
#pragma unroll 1
  for (unsigned i = 0; i < count; ++i) {
    const auto [c, raw, signal, variance, n] = term_of<wanted>(r, shares + i, true, bounds);
    const double weighted = c * c * variance;
    totals.signal += part_of_lane() == 0 ? c * signal : 0;
    totals.plain += wanted == SummedFields::counts ? weighted : of_part(c * n, c, weighted, c * c);
    if constexpr (wanted == SummedFields::spread)
      totals.spread += c * c * of_part(0.0, signal * signal, signal * n, n * n);
  }
}

/// Calls `add(field, sum)` once for each field, on one of the frame's four lanes.
template <SummedFields wanted, class Run, class Add>
__device__ __forceinline__ void sum_run(const Run& r, const Bounds& bounds, Add add) {
  LaneTotals totals;
  const CentredBounds<float> centred(bounds);
  constexpr unsigned chunk = parts * shares_per_lane;
#pragma unroll 1
  for (unsigned first = 0; first < r.run.count; first += chunk) {
    const BinWeight* shares = r.shares + r.run.first + first;
    const unsigned count = min(r.run.count - first, chunk);
    if (!add_chunk<wanted>(r, shares, count, centred, totals))
      add_chunk_in_double<wanted>(r, shares, count, bounds, totals);
  }
  if constexpr (wanted == SummedFields::counts)
    totals.plain = of_part(r.run.normalisations, r.run.shares, totals.plain, r.run.share_squares);
  const double signal = sum_of_parts(totals.signal);
  const unsigned part = part_of_lane();
  add(normalisation_sum + part, totals.plain);
  if (part == 0 || wanted == SummedFields::spread)
    add(part == 0 ? signal_sum : signal_squares + part - 1, part == 0 ? signal : totals.spread);
}

}  // namespace asterism::integrate
