#pragma once

#include <cmath>
#include <cstdint>
#include <optional>
#include <span>

#include "asterism/integrate.hpp"
#include "codelets/detector/rays.hpp"
#include "codelets/integrate/tile.hpp"

namespace asterism::integrate {

/// A range of a coordinate, which is empty at first.
struct Interval {
  double low = HUGE_VAL;
  double high = -HUGE_VAL;

  void include(const Interval& other) {
    low = lesser(low, other.low);
    high = greater(high, other.high);
  }
  [[nodiscard]] double length() const { return high - low; }
};

/// An axis of bins of equal width, in its unit or in the logarithm of that.
struct BinAxis {
  /// The lower edge of bin 0.
  double first = 0;
  double step = 1;
  int bins = 1;
  bool is_logarithmic = false;

  /// Bin k covers the places from k to k + 1.
  [[nodiscard]] double value_at(double place) const {
    return is_logarithmic ? first * std::exp(place * step) : first + place * step;
  }
};

/// The layout of an integration: all that decides which share of which pixel falls in which bin.
struct Layout {
  Tiling tiling;
  detector::RadialGeometry geometry;
  Splitting splitting;
  /// As [row][column]. An empty mask masks nothing, an empty flat is 1 and an empty dark 0.
  std::span<const std::uint8_t> mask;
  std::span<const float> flat{};
  std::span<const float> dark{};

  BinAxis radial{};
  /// All the edges of a logarithmic axis; else empty.
  std::span<const double> radial_edges{};
  /// Of a cake, whose bins are [chi][radial].
  std::optional<BinAxis> chi{};
  /// In degrees. If it is a whole turn, what overhangs its ends stays in a cake's end rows.
  Interval sector{-180, 180};

  [[nodiscard]] bool masks(std::size_t pixel) const { return !mask.empty() && mask[pixel] != 0; }
  [[nodiscard]] bool is_whole_turn() const { return sector.length() >= 360; }
  [[nodiscard]] std::size_t bins() const {
    return static_cast<std::size_t>(radial.bins) * static_cast<std::size_t>(chi ? chi->bins : 1);
  }
};

}  // namespace asterism::integrate
