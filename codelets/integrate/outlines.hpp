#pragma once

#include "codelets/integrate/layout.hpp"

namespace asterism::integrate {

using Corners = std::array<double, 4>;

inline Interval span_of(const Corners& c) {
  return {lesser(lesser(c[0], c[1]), lesser(c[2], c[3])),
          greater(greater(c[0], c[1]), greater(c[2], c[3]))};
}

/// The outlines of a tile's pixels in the plane of the radial unit and chi.
class Outlines {
 public:
  /// Finds only the points that the splitting needs.
  void locate(const Layout& layout, const TilePlace& place, bool with_chi);

  [[nodiscard]] Corners radial_corners(std::size_t row, std::size_t column) const {
    return corners_of(&Places::radial, row, column);
  }

  [[nodiscard]] Corners cut_chi_corners(std::size_t row, std::size_t column) const {
    return corners_of(&Places::chi, row, column);
  }

  /// All on one side of the cut at 180 degrees.
  [[nodiscard]] Corners chi_corners(std::size_t row, std::size_t column) const {
    Corners chi = cut_chi_corners(row, column);
    if (span_of(chi).length() <= 180) return chi;
    for (double& one : chi) one += one < 0 ? 360 : 0;
    if (chi[0] + chi[1] + chi[2] + chi[3] <= 4 * 180) return chi;
    for (double& one : chi) one -= 360;
    return chi;
  }

  template <Splitting splitting>
  [[nodiscard]] Interval radial_extent(std::size_t row, std::size_t column) const {
    if constexpr (splitting == Splitting::full) return span_of(radial_corners(row, column));
    const double centre = centres_.radial[row][column];
    if constexpr (splitting == Splitting::none) return {centre, centre};
    const Interval corners = span_of(radial_corners(row, column));
    const double half = greater(corners.high - centre, centre - corners.low);
    return {centre - half, centre + half};
  }

  template <Splitting splitting>
  [[nodiscard]] Interval chi_extent(std::size_t row, std::size_t column) const {
    if constexpr (splitting == Splitting::full) return span_of(chi_corners(row, column));
    const double centre = centres_.chi[row][column];
    if constexpr (splitting == Splitting::none) return {centre, centre};
    double half = 0;
    for (const double corner : cut_chi_corners(row, column)) {
      const double apart = std::abs(corner - centre);
      half = greater(half, lesser(apart, 360 - apart));
    }
    return {centre - half, centre + half};
  }

 private:
  using Grid =
      std::array<std::array<double, tile_columns + detector::widest_vector>, tile_rows + 1>;

  struct Places {
    Grid radial;
    Grid chi;
  };

  [[nodiscard]] Corners corners_of(Grid Places::*kind, std::size_t row, std::size_t column) const {
    const Grid& grid = top_left_.*kind;
    if (other_corners_.empty())
      return {grid[row][column], grid[row + 1][column], grid[row + 1][column + 1],
              grid[row][column + 1]};
    const auto other = [&](std::size_t i) { return (other_corners_[i].*kind)[row][column]; };
    return {grid[row][column], other(0), other(1), other(2)};
  }

  Places centres_{};
  Places top_left_{};
  /// Empty if they are the neighbours' top left ones.
  std::vector<Places> other_corners_;
};

/// Calls `body` with the splitting as a constant.
template <class Body>
void with_splitting(Splitting splitting, Body&& body) {
  using enum Splitting;
  if (splitting == none) return body(std::integral_constant<Splitting, none>());
  if (splitting == full) return body(std::integral_constant<Splitting, full>());
  body(std::integral_constant<Splitting, bounding_box>());
}

/// The ranges of the radial unit and of chi that some pixels cover.
struct CoveredRange {
  Interval radial;
  Interval chi;
};

/// What the unmasked pixels of a row of tiles cover.
CoveredRange survey_band(const Layout& layout, std::size_t band, bool with_chi);

}  // namespace asterism::integrate
