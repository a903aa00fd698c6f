#pragma once

#include <algorithm>

#include "codelets/integrate/outlines.hpp"

namespace asterism::integrate {

/// Consecutive bins, with both ends included.
struct Bins {
  int first = 0;
  int last = -1;

  [[nodiscard]] bool empty() const { return last < first; }
};

/// The edges of an axis's bins, in a coordinate that is linear in its unit, so that lengths and
/// areas keep their ratios. On an even axis, bin k covers the places from k to k + 1.
class BinEdges {
 public:
  /// `uneven` is empty, or lists all the edges.
  explicit BinEdges(const BinAxis& axis, std::span<const double> uneven = {})
      : bins(axis.bins), axis_(uneven.empty() ? axis : BinAxis()), uneven_(uneven) {}

  /// The place of a bin's lower edge.
  double operator[](int bin) const {
    return uneven_.empty() ? bin : uneven_[static_cast<std::size_t>(bin)];
  }

  [[nodiscard]] double place_of(double value) const { return (value - axis_.first) / axis_.step; }
  [[nodiscard]] Interval place_of(const Interval& values) const {
    return {place_of(values.low), place_of(values.high)};
  }
  [[nodiscard]] Corners place_of(Corners values) const {
    for (double& value : values) value = place_of(value);
    return values;
  }

  /// None if these places miss the axis or are not finite.
  [[nodiscard]] Bins reached_by(const Interval& places) const {
    if (!(places.high >= (*this)[0] && places.low < (*this)[bins] && places.length() < HUGE_VAL))
      return {};
    return {nearest_bin(places.low), nearest_bin(places.high)};
  }

  const int bins;

 private:
  [[nodiscard]] int nearest_bin(double place) const {
    if (uneven_.empty()) return static_cast<int>(lesser(greater(place, 0.0), bins - 1.0));
    const auto inner = uneven_.subspan(1, uneven_.size() - 2);
    return static_cast<int>(std::ranges::upper_bound(inner, place) - inner.begin());
  }

  BinAxis axis_;
  std::span<const double> uneven_;
};

}  // namespace asterism::integrate
