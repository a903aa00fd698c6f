#pragma once

#include <cmath>
#include <cstddef>

#include "base/host_device.hpp"
#include "codelets/frames/validity.hpp"

namespace asterism::integrate {

/// Sums over the pixels of a bin, with share c, signal s, normalisation n and Poisson variance v.
/// They are doubles, so that none overflows or loses a small count beside a large one.
enum Field : std::size_t {
  signal_sum,         // c s
  normalisation_sum,  // c n
  count_sum,          // c
  variance_sum,       // c² v
  share_square_sum,   // c²
  plain_fields,
  // For the spread of the pixels around their bin's mean:
  signal_squares = plain_fields,  // c² s²
  mixed_products,                 // c² s n
  normalisation_squares,          // c² n²
  spread_fields
};

/// Totals of a batch, which follow its sums. The first are the pixels that each frames::Rule left
/// out, and then those that had no usable variance.
enum Tally : std::size_t {
  without_variance = frames::rule_count,
  unclipped_signal,
  unclipped_count,
  tally_count
};

inline constexpr std::size_t causes_of_omission = without_variance + 1;

/// The sums of a batch, as [frame][field][bin].
template <class Value>
struct SumsView {
  Value* values;
  std::size_t fields;
  std::size_t bins;

  ASTERISM_SHARED Value& operator()(std::size_t frame, std::size_t field, std::size_t bin) const {
    return values[(frame * fields + field) * bins + bin];
  }

  [[nodiscard]] ASTERISM_SHARED Value* tallies(std::size_t frames) const {
    return values + frames * fields * bins;
  }

  /// The sum of c² (s - I n)², where I is the bin's mean.
  [[nodiscard]] ASTERISM_SHARED double azimuthal_variance(std::size_t frame,
                                                          std::size_t bin) const {
    const SumsView& sums = *this;
    const double mean = sums(frame, signal_sum, bin) / sums(frame, normalisation_sum, bin);
    return greater(0.0, sums(frame, signal_squares, bin) -
                            mean * (2 * sums(frame, mixed_products, bin) -
                                    mean * sums(frame, normalisation_squares, bin)));
  }
};

/// The values of s / n that sigma clipping has left to a bin.
struct Bounds {
  double low;
  double high;
};

/// One round of sigma clipping. With the bin's mean I and its Poisson or azimuthal variance V, and
/// apart from the floors in narrow():
///
///     bounds = I ± max(threshold, sqrt(2 ln(Σ c / sqrt(2 pi)))) · sqrt(V / Σ c² n²)
struct Clipping {
  /// The first pass over the frames is round 0, and discards nothing.
  int round;
  double threshold;
  bool by_poisson;
  /// False for floats, which may be counts times any factor.
  bool has_whole_counts;

  /// A pixel that is discarded stays so, and therefore each round only narrows the bounds.
  ASTERISM_SHARED void narrow(const SumsView<double>& sums, std::size_t frame, std::size_t bin,
                              Bounds& bounds) const {
    if (round == 1) bounds = {-HUGE_VAL, HUGE_VAL};
    if (sums(frame, normalisation_sum, bin) == 0) return;
    const double mean = sums(frame, signal_sum, bin) / sums(frame, normalisation_sum, bin);
    const double variance =
        by_poisson ? sums(frame, variance_sum, bin) : sums.azimuthal_variance(frame, bin);
    constexpr double root_of_two_pi = 2.5066282746310002;
    const double chauvenet =
        sqrt(2 * ::log(greater(sums(frame, count_sum, bin), 3.0) / root_of_two_pi));
    // One photon is no outlier, however rare. Floats show its size by their variance over their
    // mean.
    const double spread = sums.azimuthal_variance(frame, bin);
    const double signal = fabs(sums(frame, signal_sum, bin));
    const double photon = has_whole_counts || spread >= signal ? 1 : spread / signal;
    const double least = photon * photon * sums(frame, share_square_sum, bin);
    // Nor are pixels that differ by the rounding of their normalisations alone.
    const double deviation =
        greater(sqrt(greater(variance, least) / sums(frame, normalisation_squares, bin)),
                1e-7 * fabs(mean));
    const double reach = greater(threshold, chauvenet) * deviation;
    bounds = {greater(bounds.low, mean - reach), lesser(bounds.high, mean + reach)};
  }
};

}  // namespace asterism::integrate
