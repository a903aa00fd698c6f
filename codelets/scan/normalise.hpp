#pragma once

#include "codelets/scan/lines.hpp"

namespace asterism::scan {

/// A pixel's transmission is (counts - dark) * gain. The gain of a bad pixel is NaN.
struct alignas(8) PixelResponse {
  float dark;
  float gain;
};

struct PixelCounts {
  unsigned long long repaired;
  unsigned long long floored;
};

/// Applies flat and dark, repairs bad pixels and takes the logarithm.
struct Normalisation {
  /// Shaped like the lines; float or else uint16.
  const void* raw;
  bool raw_is_float;
  /// For the lines' rows.
  const PixelResponse* responses;
  /// If not, the values are line integrals already, and are only repaired.
  bool is_transmission;
  bool takes_logarithm;
  Lines lines;
  /// Added to.
  PixelCounts* counts;
};

ASTERISM_SHARED bool is_finite(float value) { return fabsf(value) <= 3.4e38F; }

/// One row of a Normalisation.
template <class Raw>
struct RawRow {
  const Raw* raw;
  const PixelResponse* responses;

  ASTERISM_SHARED RawRow(const Normalisation& n, int view, int row)
      : raw(static_cast<const Raw*>(n.raw) + (n.lines.row(view, row) - n.lines.values)),
        responses(n.responses + static_cast<std::ptrdiff_t>(row) * n.lines.width) {}

  [[nodiscard]] ASTERISM_SHARED float operator[](int x) const {
    return (static_cast<float>(raw[x]) - responses[x].dark) * responses[x].gain;
  }

  /// Between the nearest good pixels on either side, or `air` if there is none near.
  [[nodiscard]] ASTERISM_SHARED float repaired(int x, int width, float air) const {
    constexpr int reach = 64;
    const int first = greater(x - reach, 0);
    const int last = lesser(x + reach, width - 1);
    int left = x - 1;
    int right = x + 1;
    while (left >= first && !is_finite((*this)[left])) --left;
    while (right <= last && !is_finite((*this)[right])) ++right;
    if (left < first) return right > last ? air : (*this)[right];
    if (right > last) return (*this)[left];
    const float share = static_cast<float>(x - left) / static_cast<float>(right - left);
    return (1 - share) * (*this)[left] + share * (*this)[right];
  }
};

void normalise(const Normalisation& normalisation, const runtime::Team& team);
void normalise(const Normalisation& normalisation, runtime::CudaWorker& worker);

}  // namespace asterism::scan
