#pragma once

#include <cmath>
#include <cstdint>
#include <optional>
#include <vector>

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

/// An axis of bins of equal width. `first` is the lower edge of bin 0.
struct BinAxis {
  double first = 0;
  double step = 1;
  int bins = 1;

  [[nodiscard]] double centre_of(int bin) const { return first + (bin + 0.5) * step; }
};

/// The layout of an integration: all that decides which share of which pixel falls in which bin.
struct Layout {
  Tiling tiling;
  detector::RadialGeometry geometry;
  Splitting splitting;
  /// As [row][column]. An empty flat is 1 and an empty dark 0.
  std::vector<std::uint8_t> mask;
  std::vector<float> flat{};
  std::vector<float> dark{};

  BinAxis radial{};
  /// Of a cake, whose bins are [chi][radial].
  std::optional<BinAxis> chi{};
  /// In degrees. If it is a whole turn, what overhangs its ends stays in a cake's end rows.
  Interval sector{-180, 180};

  [[nodiscard]] bool is_whole_turn() const { return sector.length() >= 360; }
  [[nodiscard]] std::size_t bins() const {
    return static_cast<std::size_t>(radial.bins) * static_cast<std::size_t>(chi ? chi->bins : 1);
  }
};

}  // namespace asterism::integrate
