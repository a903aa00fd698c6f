#pragma once

#include "codelets/scan/normalise.hpp"

// A zinger is a spot of up to 3 x 3 pixels that a stray photon has lit in one view. Line integrals
// may come from either polarity of image, so in them a spot of either sign counts.

namespace asterism::scan {

/// The rows and columns on each side of a pixel that are looked at.
inline constexpr int zinger_reach = 2;

/// A pixel that may be a zinger, compared with those around it. `sign` makes the spot positive.
/// With the median m and the lower quartile q of the 5 x 5 pixels, an isolated one becomes m if
///
///     value - t > zinger_threshold · |t|,   t = m + 4 (m - q).
template <class Raw>
class Spot {
 public:
  ASTERISM_SHARED Spot(const RawRow<Raw>& row, int x, float sign)
      : row_(row), x_(x), sign_(sign), value_(sign * row[x]) {}

  /// Thin lines along a row or a column belong to the sample.
  [[nodiscard]] ASTERISM_SHARED bool is_isolated() const {
    int across = 0;
    for (int i = -zinger_reach; i <= zinger_reach; ++i) across += exceeds(at(i, 0)) ? 1 : 0;
    if (across < 2) return false;
    int rows = 0;
    for (int i = -zinger_reach; i <= zinger_reach; ++i) {
      const float other = at(0, i);
      if (exceeds(other)) return true;
      rows += is_finite(other) ? 1 : 0;
    }
    return rows <= zinger_reach;
  }

  /// The median around it, if it stands out from that by far more than the others scatter. Else
  /// NaN.
  [[nodiscard]] ASTERISM_SHARED float replacement() const {
    constexpr int side = 2 * zinger_reach + 1;
    float sorted[side * side];
    int count = 0;
    int lower = 0;
    for (int i = 0; i < side * side; ++i) {
      const float other = at(i % side - zinger_reach, i / side - zinger_reach);
      if (is_finite(other)) sorted[count++] = other;
      lower += exceeds(other) ? 1 : 0;
    }
    if (2 * lower <= count) return NAN;
    for (int i = 1; i < count; ++i) {
      const float next = sorted[i];
      int place = i;
      for (; place > 0 && sorted[place - 1] > next; --place) sorted[place] = sorted[place - 1];
      sorted[place] = next;
    }
    const float median = sorted[count / 2];
    return exceeds(median + 4 * (median - sorted[count / 4])) ? sign_ * median : NAN;
  }

 private:
  [[nodiscard]] ASTERISM_SHARED bool exceeds(float other) const {
    return value_ - other > row_.n.zinger_threshold * fabsf(other);
  }

  /// NaN where there is no pixel, or no counts.
  [[nodiscard]] ASTERISM_SHARED float at(int right, int down) const {
    const int x = x_ + right;
    const int y = row_.row + down;
    if (x < 0 || x >= row_.width() || y < 0 || y >= row_.n.lines.rows) return NAN;
    const float value = down == 0 ? row_[x] : RawRow<Raw>(row_.n, row_.view, y)[x];
    return row_.n.is_transmission && value < least_transmission ? NAN : sign_ * value;
  }

  const RawRow<Raw>& row_;
  int x_;
  float sign_;
  float value_;
};

template <class Raw>
ASTERISM_SHARED float without_zinger(const RawRow<Raw>& row, int x, PixelCounts& counts) {
  for (int sign = 1; sign >= (row.n.is_transmission ? 1 : -1); sign -= 2) {
    const Spot<Raw> spot(row, x, static_cast<float>(sign));
    if (!spot.is_isolated()) continue;
    const float median = spot.replacement();
    if (!is_finite(median)) continue;
    ++counts.zingers;
    return median;
  }
  return row[x];
}

}  // namespace asterism::scan
