#include "codelets/integrate/outlines.hpp"

#include <memory>

namespace asterism::integrate {

void Outlines::locate(const Layout& layout, const TilePlace& place, bool with_chi) {
  using detector::PixelPoint;
  const auto fill = [&](Places& places, PixelPoint point, std::size_t more) {
    for (std::size_t row = 0; row < place.rows + more; ++row) {
      detector::locate(layout.geometry,
                       {place.top + row, place.left, place.columns + more, point,
                        layout.splitting != Splitting::full},
                       places.radial[row].data(), with_chi ? places.chi[row].data() : nullptr);
    }
  };
  if (layout.splitting != Splitting::full) fill(centres_, PixelPoint::centre, 0);
  if (layout.splitting == Splitting::none) return;
  const bool are_shared = layout.geometry.surface->shares_corners();
  fill(top_left_, PixelPoint::top_left, are_shared ? 1 : 0);
  other_corners_.resize(are_shared ? 0 : 3);
  for (std::size_t i = 0; i < other_corners_.size(); ++i)
    fill(other_corners_[i],
         std::array{PixelPoint::bottom_left, PixelPoint::bottom_right, PixelPoint::top_right}.at(i),
         0);
}

CoveredRange survey_band(const Layout& layout, std::size_t band, bool with_chi) {
  const Tiling& tiling = layout.tiling;
  const auto outlines = std::make_unique<Outlines>();
  CoveredRange coverage;
  with_splitting(layout.splitting, [&](auto splitting) {
    for (std::size_t i = 0; i < tiling.across(); ++i) {
      const TilePlace place = tiling.place_of(band * tiling.across() + i);
      outlines->locate(layout, place, with_chi);
      for (std::size_t row = 0; row < place.rows; ++row) {
        const std::uint8_t* mask = &layout.mask[(place.top + row) * tiling.width + place.left];
        for (std::size_t column = 0; column < place.columns; ++column) {
          if (mask[column] != 0) continue;
          coverage.radial.include(outlines->radial_extent<splitting>(row, column));
          if (!with_chi) continue;
          // pyFAI takes a full pixel's corners as they are, on either side of the cut.
          coverage.chi.include(splitting == Splitting::full
                                   ? span_of(outlines->cut_chi_corners(row, column))
                                   : outlines->chi_extent<splitting>(row, column));
        }
      }
    }
  });
  return coverage;
}

}  // namespace asterism::integrate
