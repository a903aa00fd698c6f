#include <algorithm>
#include <cmath>

#include "detector/detector.hpp"
#include "detector/surfaces/surfaces.hpp"

namespace asterism::detector {
namespace {

/// A mask of a frame's pixels. A binned pixel is blind if any part of it is.
class BlindPixels {
 public:
  BlindPixels(int width, std::span<std::uint8_t> mask)
      : shape{static_cast<int>(std::ssize(mask) / width), width}, mask_(mask) {}

  /// Those for which `is_blind(row, column)` holds of an unbinned pixel.
  template <class IsBlind>
  void add(Pair binning, IsBlind is_blind) const {
    for (int row = 0; row < shape[0] * binning[0]; ++row) {
      std::uint8_t* blind = row_at(row / binning[0]);
      for (int column = 0; column < shape[1]; ++column) {
        for (int i = 0; i < binning[1]; ++i) {
          if (is_blind(row, column * binning[1] + i)) blind[column] = 1;
        }
      }
    }
  }

  /// The whole rows and columns for which `is_blind(axis, index)` holds of an unbinned one.
  template <class IsBlind>
  void add_lines(Pair binning, IsBlind is_blind) const {
    std::array<std::vector<std::uint8_t>, 2> lines;
    for (std::size_t axis = 0; axis < 2; ++axis) {
      lines[axis].resize(static_cast<std::size_t>(shape[axis]));
      for (int i = 0; i < shape[axis] * binning[axis]; ++i) {
        if (is_blind(axis, i)) lines[axis][static_cast<std::size_t>(i / binning[axis])] = 1;
      }
    }
    for (int row = 0; const std::uint8_t is_blind_row : lines[0]) {
      std::uint8_t* blind = row_at(row++);
      for (const std::uint8_t is_blind_column : lines[1])
        *blind++ |= is_blind_row | is_blind_column;
    }
  }

  void add_table(Pair binning, const io::PixelTable<std::uint8_t>& table) const {
    if (table.values.empty()) return;
    add({binning[0] * table.binning[0], binning[1] * table.binning[1]}, [&](int row, int column) {
      return *table.at(static_cast<std::size_t>(row), static_cast<std::size_t>(column)) != 0;
    });
  }

  [[nodiscard]] std::uint8_t* row_at(int row) const {
    return &mask_[static_cast<std::size_t>(row) * static_cast<std::size_t>(shape[1])];
  }

  const Pair shape;

 private:
  std::span<std::uint8_t> mask_;
};

// The first row and column of each chip in the assembled frame of the ESRF's Jungfrau 8M.
std::vector<Pair> chips_of_jungfrau_8m() {
  using Starts = std::vector<int>;
  std::vector<Pair> chips;
  for (const auto& [rows, columns] : std::vector<std::pair<Starts, Starts>>{
           {{1, 259, 550, 809, 1100, 1359}, {607, 866, 1124, 1382}},
           {{69, 328, 619, 878, 1169, 1428}, {1646, 1905, 2163, 2421}},
           {{1650, 1909, 2200, 2459, 2750, 3009}, {538, 797, 1055, 1313}},
           {{1719, 1978, 2269, 2528, 2819, 3078}, {1577, 1836, 2094, 2352}},
           {{597, 856, 1114, 1372}, {69, 328}},
           {{667, 926, 1185, 1442}, {2698, 2957}},
           {{1636, 1895, 2153, 2411}, {1, 259}},
           {{1706, 1965, 2223, 2481}, {2629, 2888}}}) {
    for (const int row : rows) {
      for (const int column : columns) chips.push_back({row, column});
    }
  }
  return chips;
}

void mask_between_chips(const std::vector<Pair>& chips, const Construction& parts,
                        const BlindPixels& blind) {
  const int width = blind.shape[1] * parts.binning[1];
  std::vector<std::uint8_t> is_between(static_cast<std::size_t>(width));
  int current = -1;
  blind.add(parts.binning, [&](int row, int column) {
    if (std::exchange(current, row) != row) {
      std::ranges::fill(is_between, 1);
      for (const auto [top, left] : chips) {
        if (row >= top && row < top + parts.module[0] && left < width)
          std::fill_n(is_between.begin() + left, std::min(parts.module[1], width - left), 0);
      }
    }
    return is_between[static_cast<std::size_t>(column)] != 0;
  });
}

void mask_gaps(const Construction& parts, const BlindPixels& blind) {
  const DetectorModel& model = *parts.named.model;
  const Pair seam = parts.named.is_cdte && model.seam ? *model.seam : Pair{1, 0};
  blind.add_lines(parts.binning, [&](std::size_t axis, int index) {
    const int place = index % (parts.module[axis] + model.gap[axis]);
    return place >= parts.module[axis] || (axis == 1 && place >= seam[0] && place <= seam[1]);
  });
}

void mask_outside_circle(const BlindPixels& blind) {
  const Pair middle = {blind.shape[0] / 2, blind.shape[1] / 2};
  blind.add({1, 1}, [&](int row, int column) {
    const double down = row + 0.5 - middle[0];
    const double along = column + 0.5 - middle[1];
    return along * along > 1.0 * middle[0] * middle[0] - down * down;
  });
}

void mask_outside_spline(const Construction& parts, const BlindPixels& blind) {
  const auto surface = spline_surface({parts, blind.shape});
  const auto width = static_cast<std::size_t>(blind.shape[1]);
  RunVectors places{};
  for (int row = 0; row < blind.shape[0]; ++row) {
    for (std::size_t first = 0; first < width; first += PixelRun::longest) {
      const std::size_t count = std::min(width - first, PixelRun::longest);
      surface->locate({static_cast<std::size_t>(row), first, count}, places);
      for (std::size_t axis = 0; axis < 2; ++axis) {
        const auto [least, most] = parts.spline->region[axis];
        for (std::size_t i = 0; i < count; ++i) {
          const double place = places[axis][i] / parts.unbinned_pixel[axis];
          if (place < least || place > most) blind.row_at(row)[first + i] = 1;
        }
      }
    }
  }
}

}  // namespace

void Detector::mask_blind_pixels(int width, std::span<std::uint8_t> mask) const {
  const BlindPixels blind(width, mask);
  const Construction parts = construction_for(blind.shape);
  if (const auto& definition = parts.definition) {
    blind.add_table(parts.binning, definition->mask);
    if (definition->unplaced.values.empty()) return;
    // The corners are those of the pixel that the orientation picks.
    std::vector<std::uint8_t> room(mask.size());
    const BlindPixels unplaced(width, room);
    unplaced.add_table(parts.binning, definition->unplaced);
    return blind.add({1, 1}, [&](int row, int column) {
      return unplaced.row_at(parts.is_reversed[0]
                                 ? blind.shape[0] - 1 - row
                                 : row)[parts.is_reversed[1] ? width - 1 - column : column] != 0;
    });
  }
  if (!is_known()) return;
  if (parts.named.model->gap != Pair{}) mask_gaps(parts, blind);
  switch (parts.named.model->blindness) {
    case Blindness::none:
      return;
    case Blindness::outside_circle:
      return mask_outside_circle(blind);
    case Blindness::outside_spline:
      if (parts.spline) mask_outside_spline(parts, blind);
      return;
    case Blindness::between_8m_chips:
      return mask_between_chips(chips_of_jungfrau_8m(), parts, blind);
    case Blindness::chip_borders:
      return blind.add_lines(parts.binning, [&](std::size_t axis, int index) {
        const int side = parts.named.shape[axis];
        return index == 0 || index == side - 1 || joins_chips(index, side, parts.module[axis]);
      });
    case Blindness::between_module_chips:
      // Where two chips of 256 meet, their two double pixels have been spread over four.
      return blind.add_lines(parts.binning, [&](std::size_t axis, int index) {
        const int place = index % parts.module[axis];
        return place >= 255 && place < parts.module[axis] - 2 && (place - 255) % 258 < 4;
      });
  }
}

}  // namespace asterism::detector
