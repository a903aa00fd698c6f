#pragma once

#include "codelets/scan/lines.hpp"

// Steps that fill all the rows of one block of lines from the kept rows of another.

namespace asterism::scan {

/// The arguments of binning, which takes the means of boxes of `bin` columns and `bin_rows` rows,
/// and then -ln of them if it `takes_logarithm`.
struct PixelBinning {
  LineIntegrals from;
  LineIntegrals to;
  int bin;
  int bin_rows;
  bool takes_logarithm;

  [[nodiscard]] ASTERISM_SHARED float at(int view, int row, int x) const {
    float sum = 0;
    for (int j = 0; j < bin_rows; ++j) {
      const float* values = from.kept_row(view, row * bin_rows + j) + x * bin;
      for (int i = 0; i < bin; ++i) sum += values[i];
    }
    const float mean = sum / static_cast<float>(bin * bin_rows);
    return takes_logarithm ? attenuation_of(mean) : mean;
  }
};

/// The arguments of unrolling, which turns views so that the axis runs along their columns, by
/// cubic convolution (Keys, IEEE Trans. ASSP 29, 1153). The pixels at the edges stand for those
/// beyond.
///
///     to(x, y) = from(first_x + x cosine - y sine, first_y + x sine + y cosine)
struct Unrolling {
  /// The rows and columns on each side of a place that are looked at.
  static constexpr int reach = 2;

  LineIntegrals from;
  LineIntegrals to;
  /// The array indices in `from` of the first pixel of `to`.
  double first_x;
  double first_y;
  /// Of the roll.
  double cosine;
  double sine;

  [[nodiscard]] ASTERISM_SHARED float at(int view, int row, int x) const {
    const double u = first_x + x * cosine - row * sine;
    const double v = first_y + x * sine + row * cosine;
    const double left = floor(u);
    const double top = floor(v);
    float across[4];
    float down[4];
    weigh(static_cast<float>(u - left), across);
    weigh(static_cast<float>(v - top), down);
    int columns[4];
    for (int i = 0; i < 4; ++i) columns[i] = within(static_cast<int>(left) + i - 1, from.width);
    float sum = 0;
    for (int j = 0; j < 4; ++j) {
      const float* values = from.kept_row(view, within(static_cast<int>(top) + j - 1, from.kept));
      sum += down[j] * (across[0] * values[columns[0]] + across[1] * values[columns[1]] +
                        across[2] * values[columns[2]] + across[3] * values[columns[3]]);
    }
    return sum;
  }

  static ASTERISM_SHARED int within(int i, int count) { return greater(lesser(i, count - 1), 0); }

  static ASTERISM_SHARED void weigh(float t, float* weights) {
    const float s = 1 - t;
    weights[0] = -0.5F * t * s * s;
    weights[1] = 1 + t * t * (1.5F * t - 2.5F);
    weights[2] = 1 + s * s * (1.5F * s - 2.5F);
    weights[3] = -0.5F * s * t * t;
  }
};

void resample(const PixelBinning& binning, const runtime::Team& team);
void resample(const PixelBinning& binning, runtime::CudaWorker& worker);
void resample(const Unrolling& unrolling, const runtime::Team& team);
void resample(const Unrolling& unrolling, runtime::CudaWorker& worker);

}  // namespace asterism::scan
