#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>

#include "base/host_device.hpp"

// The steps from a detector's counts to line integrals, on a block of views and rows.

namespace asterism::runtime {
class CudaWorker;
class Team;
}  // namespace asterism::runtime

namespace asterism::scan {

/// A block of a scan's values, as [view][row][column]. The rows around the kept ones only serve the
/// filters.
struct LineIntegrals {
  float* values;
  int views;
  int rows;
  int width;
  int first_kept;
  int kept;

  [[nodiscard]] ASTERISM_SHARED float* row(int view, int number) const {
    return values + (static_cast<std::ptrdiff_t>(view) * rows + number) * width;
  }
  [[nodiscard]] ASTERISM_SHARED float* kept_row(int view, int number) const {
    return row(view, first_kept + number);
  }
};

/// Which of `count` values stands at place i of a period of `length`, when each end is repeated.
ASTERISM_SHARED int edge_padded(int i, int count, int length) {
  if (i < count) return i;
  return i < count + (length - count) / 2 ? count - 1 : 0;
}

ASTERISM_SHARED bool is_finite(float value) { return fabsf(value) <= 3.4e38F; }

/// A ray that lets nothing through counts as this, and not as air.
inline constexpr float least_transmission = 1e-6F;

/// -ln of a positive transmission. Without branches or calls, so that loops over it vectorise.
ASTERISM_SHARED float attenuation_of(float transmission) {
  constexpr std::int32_t root_half = 0x3f3504f3;
#ifdef __CUDA_ARCH__
  const std::int32_t bits = __float_as_int(transmission) - root_half;
  const float mantissa = __int_as_float((bits & 0x7fffff) + root_half);
#else
  const std::int32_t bits = __builtin_bit_cast(std::int32_t, transmission) - root_half;
  const auto mantissa = __builtin_bit_cast(float, (bits & 0x7fffff) + root_half);
#endif
  const float s = (1 - mantissa) / (1 + mantissa);
  const float q = s * s;
  return s * (2 + q * (2.0F / 3 + q * (2.0F / 5 + q * (2.0F / 7 + q * (2.0F / 9))))) -
         0.693147181F * static_cast<float>(bits >> 23);
}

/// Paganin's filter on transmissions T, followed by the logarithm. It pads each view by repeating
/// its edges, and replaces the kept rows with
///
///     -ln max(IFFT(FFT(T) / (1 + strength · f²)), least_transmission).
struct PhaseFilter {
  LineIntegrals lines;
  int padded_height;
  int padded_width;
  /// The filter is 1 / (1 + strength * f^2), with f in cycles per pixel.
  float strength;

  /// With the transforms' own factor.
  [[nodiscard]] ASTERISM_SHARED float response(int x, int y) const {
    const float fx =
        static_cast<float>(lesser(x, padded_width - x)) / static_cast<float>(padded_width);
    const float fy =
        static_cast<float>(lesser(y, padded_height - y)) / static_cast<float>(padded_height);
    return 1 / (static_cast<float>(padded_width) * static_cast<float>(padded_height) *
                (1 + strength * (fx * fx + fy * fy)));
  }
};

void retrieve_phase(const PhaseFilter& filter, const runtime::Team& team);
void retrieve_phase(const PhaseFilter& filter, runtime::CudaWorker& worker);

/// The sorting method of Vo, Atwood and Drakopoulos (Opt. Express 26, 28396): sorts each column of
/// a sinogram along the views, takes medians across `window` columns, and undoes the sort.
///
///     sorted'[k][x] = median of sorted[k][x - window / 2 ... x + window / 2]
struct RingFilter {
  LineIntegrals lines;
  /// Odd, and no wider than the lines.
  int window;

  /// Columns beyond the edges are mirrored.
  [[nodiscard]] ASTERISM_SHARED int neighbour(int column, int i) const {
    const int x = column + i - window / 2;
    return x < 0 ? -x - 1 : lesser(x, 2 * lines.width - 1 - x);
  }
};

void remove_rings(const RingFilter& filter, const runtime::Team& team);
void remove_rings(const RingFilter& filter, runtime::CudaWorker& worker);

}  // namespace asterism::scan
