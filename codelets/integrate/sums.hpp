#pragma once

#include <cmath>
#include <cstddef>

#include "runtime/host_device.hpp"

namespace asterism::integrate {

/// Sums over the pixels of a bin, with share c, signal s, normalisation n and Poisson variance v.
/// They are doubles, so that none overflows or loses a small count beside a large one.
enum Field : std::size_t {
  signal_sum,         // c s
  normalisation_sum,  // c n
  count_sum,          // c
  variance_sum,       // c² v
  plain_fields,
  // For the spread of the pixels around their bin's mean:
  signal_squares = plain_fields,  // c² s²
  mixed_products,                 // c² s n
  normalisation_squares,          // c² n²
  spread_fields
};

/// As [frame][field][bin].
template <class Value>
struct SumsView {
  Value* values;
  std::size_t fields;
  std::size_t bins;

  ASTERISM_SHARED Value& operator()(std::size_t frame, std::size_t field, std::size_t bin) const {
    return values[(frame * fields + field) * bins + bin];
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

struct Clipping {
  /// The first pass over the frames is round 0, and discards nothing.
  int round;
  double threshold;
  bool by_poisson;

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
        sqrt(2 * log(greater(sums(frame, count_sum, bin), 3.0) / root_of_two_pi));
    // Pixels that differ by the rounding of their normalisations alone are no outliers.
    const double deviation =
        greater(sqrt(variance / sums(frame, normalisation_squares, bin)), 1e-7 * fabs(mean));
    const double reach = greater(threshold, chauvenet) * deviation;
    bounds = {greater(bounds.low, mean - reach), lesser(bounds.high, mean + reach)};
  }
};

}  // namespace asterism::integrate
