#pragma once

#include "codelets/scan/lines.hpp"

namespace asterism::scan {

/// The dark and the gain of a pixel, whose transmission is (counts - dark) * gain. The gain of a
/// bad pixel is NaN.
struct alignas(8) PixelResponse {
  float dark;
  float gain;
};

/// The numbers of pixels that were repaired, raised to least_transmission, or replaced as zingers.
struct PixelCounts {
  unsigned long long repaired;
  unsigned long long floored;
  unsigned long long zingers;
};

/// Two runs of `count` columns, which may be the same, of which at least one sees only air.
struct AirColumns {
  int first;
  int other_first;
  /// 0 for none.
  int count;
};

/// The arguments of normalisation, which applies flat and dark, repairs bad pixels, refers each row
/// to its air and takes the logarithm. From counts, with an air level of 1 if there is no air:
///
///     line = -ln max((raw - dark) · gain / air level, least_transmission)
struct Normalisation {
  /// Shaped like the lines; float or else uint16.
  const void* raw;
  bool raw_is_float;
  /// For the lines' rows.
  const PixelResponse* responses;
  /// If not, the values are line integrals already.
  bool is_transmission;
  bool takes_logarithm;
  LineIntegrals lines;
  /// Added to.
  PixelCounts* counts;
  /// If positive, the responses of several series of flats lie this far apart, and a view whose
  /// place is 1.25 is a quarter of the way from series 1 to series 2.
  std::ptrdiff_t flat_stride = 0;
  const float* flat_places = nullptr;
  /// 0 leaves zingers in.
  float zinger_threshold = 0;
  AirColumns air{};

  /// The mean of the run that has absorbed less.
  [[nodiscard]] ASTERISM_SHARED float air_level(const float* row) const {
    double one = 0;
    double other = 0;
    for (int i = 0; i < air.count; ++i) {
      one += row[air.first + i];
      other += row[air.other_first + i];
    }
    return static_cast<float>((is_transmission ? greater(one, other) : lesser(one, other)) /
                              air.count);
  }

  [[nodiscard]] ASTERISM_SHARED float over_air(float value, float level) const {
    if (!is_transmission) return value - level;
    return level > 0 ? value / level : value;
  }
};

/// One row of a Normalisation.
template <class Raw>
struct RawRow {
  /// More zeros in a row than these are a part of the sample that lets nothing through.
  static constexpr int longest_dropout = 3;

  const Normalisation& n;
  int view;
  int row;
  const Raw* raw;
  const PixelResponse* responses;
  float later_share = 0;

  ASTERISM_SHARED RawRow(const Normalisation& normalisation, int its_view, int its_row)
      : n(normalisation),
        view(its_view),
        row(its_row),
        raw(static_cast<const Raw*>(n.raw) + (n.lines.row(view, row) - n.lines.values)),
        responses(n.responses + static_cast<std::ptrdiff_t>(row) * n.lines.width) {
    if (n.flat_stride == 0) return;
    const auto series = static_cast<int>(n.flat_places[view]);
    responses += series * n.flat_stride;
    later_share = n.flat_places[view] - static_cast<float>(series);
  }

  [[nodiscard]] ASTERISM_SHARED int width() const { return n.lines.width; }

  [[nodiscard]] ASTERISM_SHARED float with_one_flat(int x) const {
    return (static_cast<float>(raw[x]) - responses[x].dark) * responses[x].gain;
  }

  /// The open beam is interpolated, and not its reciprocal.
  [[nodiscard]] ASTERISM_SHARED float between_flats(int x) const {
    const float ratio = responses[x].gain / responses[x + n.flat_stride].gain;
    return with_one_flat(x) / (1 + later_share * (ratio - 1));
  }

  [[nodiscard]] ASTERISM_SHARED float operator[](int x) const {
    return later_share > 0 ? between_flats(x) : with_one_flat(x);
  }

  /// Not finite, or one of a few zeros between pixels that have counts.
  [[nodiscard]] ASTERISM_SHARED bool is_bad(int x) const {
    const float value = (*this)[x];
    if (!is_finite(value)) return true;
    if (!n.is_transmission || value >= least_transmission) return false;
    int first = x;
    int last = x;
    while (first > 0 && x - first < longest_dropout && (*this)[first - 1] < least_transmission)
      --first;
    while (last + 1 < width() && last - first < longest_dropout &&
           (*this)[last + 1] < least_transmission)
      ++last;
    return last - first < lesser(longest_dropout, width() - 1);
  }

  /// Between the nearest good pixels on either side, or air if there is none near.
  [[nodiscard]] ASTERISM_SHARED float repaired(int x) const {
    constexpr int reach = 64;
    const int first = greater(x - reach, 0);
    const int last = lesser(x + reach, width() - 1);
    int left = x - 1;
    int right = x + 1;
    while (left >= first && is_bad(left)) --left;
    while (right <= last && is_bad(right)) ++right;
    const float air = n.is_transmission ? 1 : 0;
    if (left < first) return right > last ? air : (*this)[right];
    if (right > last) return (*this)[left];
    const float share = static_cast<float>(x - left) / static_cast<float>(right - left);
    return (1 - share) * (*this)[left] + share * (*this)[right];
  }
};

void normalise(const Normalisation& normalisation, const runtime::Team& team);
void normalise(const Normalisation& normalisation, runtime::CudaWorker& worker);

}  // namespace asterism::scan
