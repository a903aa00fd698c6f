#include "codelets/integrate/tile_maker.hpp"

#include <algorithm>
#include <climits>
#include <span>
#include <utility>

#include "codelets/integrate/quadrilateral.hpp"

namespace asterism::integrate {
namespace {

// Smaller shares are rounding errors, which would make an empty bin look filled.
constexpr double least_share = 1e-10;

// `keeps_overhang` says for each end of an even axis whether what lies beyond it counts for its
// last bin.
template <class Add>
void split_interval(const Interval& values, const BinEdges& edges,
                    std::array<bool, 2> keeps_overhang, Add add) {
  const Interval extent = edges.place_of(values);
  const auto limited = [&](double place) {
    if (keeps_overhang[0]) place = greater(place, 0.0);
    return keeps_overhang[1] ? lesser(place, edges.bins - 0.5) : place;
  };
  const Bins reached = edges.reached_by({limited(extent.low), limited(extent.high)});
  const double length = extent.length();
  for (int bin = reached.first; bin <= reached.last; ++bin) {
    const double from =
        bin == 0 && keeps_overhang[0] ? extent.low : greater(extent.low, edges[bin]);
    const double to = bin == edges.bins - 1 && keeps_overhang[1]
                          ? extent.high
                          : lesser(extent.high, edges[bin + 1]);
    add(bin, length > 0 ? (to - from) / length : 1);
  }
}

// The multiples of 360 degrees that bring an extent into the sector.
template <class Body>
void for_each_turn(const Layout& layout, const Interval& chi, Body body) {
  const Interval& sector = layout.sector;
  if (layout.is_whole_turn()) {
    const double middle = 0.5 * (chi.low + chi.high);
    const bool is_inside = middle >= sector.low && middle <= sector.high;
    return body(is_inside ? 0 : 360 * std::ceil((sector.low - middle) / 360));
  }
  const double first = 360 * std::ceil((sector.low - chi.high) / 360);
  for (const double turn : {first, first + 360}) {
    if (chi.low + turn <= sector.high) body(turn);
  }
}

}  // namespace

bool TileMaker::find_terms(const TilePlace& place) {
  bool is_used = false;
  std::array<double, tile_columns> responses{};
  for (std::size_t row = 0; row < place.rows; ++row) {
    find_responses(layout_.geometry, {place.top + row, place.left, place.columns},
                   responses.data());
    for (std::size_t column = 0; column < place.columns; ++column) {
      const std::size_t pixel = (place.top + row) * layout_.tiling.width + place.left + column;
      const double flat = layout_.flat.empty() ? 1 : layout_.flat[pixel];
      PixelTerms terms{static_cast<float>(flat * responses[column]),
                       layout_.dark.empty() ? 0 : layout_.dark[pixel]};
      if (layout_.masks(pixel) || !std::isfinite(terms.normalisation + terms.dark)) terms = {};
      terms_[row * tile_columns + column] = terms;
      is_used = is_used || terms.normalisation != 0;
    }
  }
  return is_used;
}

inline void TileMaker::add(int radial_bin, int chi_bin, double share) {
  if (share > least_share)
    pieces_.push_back({radial_bin, chi_bin, {pixel_, static_cast<float>(share)}});
}

inline void TileMaker::split_box(const Interval& radial, int chi_bin, double weight) {
  // The box of a pixel at the beam reaches below 0, where nothing can lie.
  split_interval(radial, radial_edges_, {layout_.radial.first == 0, false},
                 [&](int bin, double share) { add(bin, chi_bin, weight * share); });
}

template <Splitting splitting>
void TileMaker::split_for_curve(std::size_t row, std::size_t column) {
  if (!layout_.is_whole_turn()) {
    bool touches = false;
    for_each_turn(layout_, outlines_.chi_extent<splitting>(row, column),
                  [&](double) { touches = true; });
    if (!touches) return;
  }
  if constexpr (splitting != Splitting::full) {
    return split_box(outlines_.radial_extent<splitting>(row, column), 0, 1);
  }
  const Corners radial = radial_edges_.place_of(outlines_.radial_corners(row, column));
  const Interval extent = span_of(radial);
  const Bins bins = radial_edges_.reached_by(extent);
  if (bins.empty()) return;
  const double start = radial_edges_[bins.first];
  if (extent.low >= start && extent.high < radial_edges_[bins.first + 1])
    return add(bins.first, 0, 1);

  // Around the beam the outline crosses itself, and parts of it have the other sign.
  const Quadrilateral shape(radial, outlines_.chi_corners(row, column));
  double before = extent.low < start ? shape.area_before(start) : 0;
  double total = std::abs(before);
  areas_.clear();
  for (int bin = bins.first; bin <= bins.last; ++bin) {
    const double next = shape.area_before(radial_edges_[bin + 1]);
    total += areas_.emplace_back(std::abs(next - before));
    before = next;
  }
  if (extent.high > radial_edges_[bins.last + 1])
    total += std::abs(shape.area_before(extent.high) - before);
  if (!(total > 0)) return split_box(outlines_.radial_extent<splitting>(row, column), 0, 1);
  for (int bin = bins.first; const double area : areas_) add(bin++, 0, area / total);
}

void TileMaker::split_shape(const Corners& radial, const Corners& chi) {
  const Interval along = span_of(radial);
  const Interval around = span_of(chi);
  const Bins columns = radial_edges_.reached_by(along);
  const Bins rows = chi_edges_.reached_by(around);
  if (columns.empty() || rows.empty()) return;

  // The first and the last row and column of these cells hold what lies outside the cake.
  const Quadrilateral shape(radial, chi);
  const auto width = static_cast<std::size_t>(columns.last - columns.first + 3);
  const auto height = static_cast<std::size_t>(rows.last - rows.first + 3);
  areas_.resize(width * height);
  const auto edge = [](const BinEdges& edges, const Bins& bins, const Interval& extent,
                       std::size_t i) {
    const int bin = bins.first + static_cast<int>(i);
    return bin > bins.last + 1 ? extent.high : lesser(edges[bin], extent.high);
  };
  for (std::size_t j = 0; j < height; ++j) {
    const double y = edge(chi_edges_, rows, around, j);
    for (std::size_t i = 0; i < width; ++i) {
      const double x = edge(radial_edges_, columns, along, i);
      double& area = areas_[j * width + i];
      if (x <= along.low || y <= around.low) {
        area = 0;
      } else if (i > 0 && x == edge(radial_edges_, columns, along, i - 1)) {
        area = areas_[j * width + i - 1];
      } else if (j > 0 && y == edge(chi_edges_, rows, around, j - 1)) {
        area = areas_[(j - 1) * width + i];
      } else {
        area = y < around.high ? shape.area_before(x, y) : shape.area_before(x);
      }
    }
  }
  for (std::size_t i = areas_.size(); i-- > width;) areas_[i] -= areas_[i - width];
  double total = 0;
  for (std::size_t j = 0; j < height; ++j) {
    double* cells = &areas_[j * width];
    for (std::size_t i = width; i-- > 1;) total += cells[i] = std::abs(cells[i] - cells[i - 1]);
    total += std::abs(cells[0]);
  }
  if (!(total > 0)) return add(columns.first, rows.first, 1);
  for (int row = rows.first; row <= rows.last; ++row) {
    const double* cells = &areas_[static_cast<std::size_t>(row - rows.first + 1) * width];
    for (int column = columns.first; column <= columns.last; ++column)
      add(column, row, *++cells / total);
  }
}

template <Splitting splitting>
void TileMaker::split_for_cake(std::size_t row, std::size_t column) {
  const bool is_whole = layout_.is_whole_turn();
  const Interval extent = outlines_.chi_extent<splitting>(row, column);
  for_each_turn(layout_, extent, [&](double turn) {
    if constexpr (splitting == Splitting::full) {
      Corners chi = outlines_.chi_corners(row, column);
      for (double& one : chi) {
        one = chi_edges_.place_of(one + turn);
        if (is_whole) one = std::clamp(one, 0.0, chi_edges_.bins - least_share);
      }
      split_shape(radial_edges_.place_of(outlines_.radial_corners(row, column)), chi);
    } else {
      const Interval radial = outlines_.radial_extent<splitting>(row, column);
      split_interval({extent.low + turn, extent.high + turn}, chi_edges_, {is_whole, is_whole},
                     [&](int bin, double share) { split_box(radial, bin, share); });
    }
  });
}

void TileMaker::sort_into_runs() {
  runs_.clear();
  if (pieces_.empty()) return;
  std::array<int, 2> least = {INT_MAX, INT_MAX};
  std::array<int, 2> most = {0, 0};
  for (const PixelPart& piece : pieces_) {
    least = {lesser(least[0], piece.radial_bin), lesser(least[1], piece.chi_bin)};
    most = {greater(most[0], piece.radial_bin), greater(most[1], piece.chi_bin)};
  }
  const int width = most[0] - least[0] + 1;
  const auto cell_of = [&](int radial_bin, int chi_bin) {
    return static_cast<std::size_t>((chi_bin - least[1]) * width + radial_bin - least[0]);
  };
  places_.assign(cell_of(most[0], most[1]) + 1, 0);
  for (const PixelPart& piece : pieces_) ++places_[cell_of(piece.radial_bin, piece.chi_bin)];
  std::uint32_t next = 0;
  for (int chi = least[1]; chi <= most[1]; ++chi) {
    for (int radial = least[0]; radial <= most[0]; ++radial) {
      const std::uint32_t count = std::exchange(places_[cell_of(radial, chi)], next);
      if (count > 0)
        runs_.push_back(
            {static_cast<std::uint32_t>(chi * layout_.radial.bins + radial), next, count});
      next += count;
    }
  }
  if (shares_.size() < pieces_.size()) shares_.resize(pieces_.size());
  for (const PixelPart& piece : pieces_)
    shares_[places_[cell_of(piece.radial_bin, piece.chi_bin)]++] = piece.share;
  for (BinRun& run : runs_) {
    BinRun summed = run;
    for (const auto& [pixel, share] : std::span(&shares_[run.first], run.count)) {
      summed.shares += share;
      summed.normalisations += double{share} * terms_[pixel].normalisation;
      summed.share_squares += double{share} * share;
      summed.darks += double{share} * terms_[pixel].dark;
    }
    run = summed;
  }
}

TileWeights TileMaker::make(std::size_t tile) {
  const TilePlace place = layout_.tiling.place_of(tile);
  pieces_.clear();
  if (find_terms(place)) {
    outlines_.locate(
        layout_, place,
        layout_.chi || !layout_.is_whole_turn() || layout_.splitting == Splitting::full);
    with_splitting(layout_.splitting, [&](auto splitting) {
      for (std::size_t row = 0; row < place.rows; ++row) {
        for (std::size_t column = 0; column < place.columns; ++column) {
          pixel_ = static_cast<std::uint32_t>(row * tile_columns + column);
          if (terms_[pixel_].normalisation == 0) continue;
          const std::size_t earlier = pieces_.size();
          if (layout_.chi) {
            split_for_cake<splitting>(row, column);
          } else {
            split_for_curve<splitting>(row, column);
          }
          if (pieces_.size() == earlier) terms_[pixel_] = {};
        }
      }
    });
  }
  sort_into_runs();
  return {terms_.data(), runs_.data(), runs_.size(), shares_.data()};
}

}  // namespace asterism::integrate
