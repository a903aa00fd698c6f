#pragma once

#include "codelets/integrate/bin.hpp"

// The weighted median of a bin. Its valid pixels have the values x = s / n and the weights c n, in
// single precision. With W(x) the weight of the values up to x, and T that of all,
//
//     median = (least x with W(x) >= T / 2  +  least x with W(x) > T / 2) / 2.

namespace asterism::integrate {

/// A BinRun, as a bin's list has it.
struct RunPlace {
  /// Among all the table's shares.
  std::uint32_t first;
  std::uint32_t count;
  std::uint32_t tile;
  /// The tile's first pixel in a frame.
  std::uint32_t corner;

  /// Of one of the run's shares, in a frame of that width.
  [[nodiscard]] ASTERISM_SHARED std::uint32_t pixel_of(const BinWeight& share,
                                                       std::size_t width) const {
    return static_cast<std::uint32_t>(corner + share.pixel / tile_columns * width +
                                      share.pixel % tile_columns);
  }
};

/// The runs of one bin.
struct BinSpan {
  std::uint32_t first_run = 0;
  std::uint32_t runs = 0;
  /// How many those have together.
  std::uint32_t shares = 0;
  /// Of all its pixels, whether they are valid in a frame or not.
  float mean_dark = 0;
};

/// A WeightTable, seen bin by bin.
struct TableByBin {
  const BinSpan* bins;
  const RunPlace* runs;
  const PixelTerms* terms;
  const BinWeight* shares;

  [[nodiscard]] ASTERISM_SHARED PixelTerms terms_of(const RunPlace& run,
                                                    const BinWeight& share) const {
    return terms[run.tile * tile_pixels + share.pixel];
  }
};

/// Makes the sums of a bin those of pixels that all hold the median. The median of many normal
/// values has pi / 2 times the variance of their mean.
ASTERISM_SHARED void store_median(const Binning& b, std::size_t frame, std::size_t bin,
                                  const BinSpan& span, double median) {
  constexpr double half_pi = 1.5707963267948966;
  const double signal = median * b.sums(frame, normalisation_sum, bin);
  const double raw = signal / b.sums(frame, count_sum, bin) + span.mean_dark;
  b.sums(frame, signal_sum, bin) = signal;
  b.sums(frame, variance_sum, bin) =
      half_pi * b.sums(frame, share_square_sum, bin) * greater(raw, b.least_variance);
}

/// The sums must be those that bin() has made of the same frames.
void find_medians(const Binning& binning, const TableByBin& table, const runtime::Team& team);
void find_medians(const Binning& binning, const TableByBin& table, runtime::CudaWorker& worker);

}  // namespace asterism::integrate
