#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace asterism::detector {

/// For rows, then columns.
using Pair = std::array<int, 2>;

/// Where the pixels of a named detector lie.
enum class Arrangement {
  even,
  /// The pixels where two chips meet are wider.
  wide_borders,
  /// Bars of chips that lie one below the other, with room between them.
  spaced_bars,
  /// Bars of chips end to end, each tilted against the one before.
  arc,
  /// A plate that is bent round an axis along its columns.
  cylinder,
  hexagons
};

/// The pixels of a named detector that are masked, besides the gaps between its modules.
enum class Blindness {
  none,
  outside_circle,
  chip_borders,
  /// Those that its spline moves out of the valid region.
  outside_spline,
  between_8m_chips,
  between_module_chips
};

/// A family of detectors, whose modules or chips start at pixel 0 and alternate with gaps.
struct DetectorModel {
  std::string_view family;
  /// The unbinned pixel.
  std::array<double, 2> micrometres;
  /// Each member's name after the family's, and its unbinned shape. That is 0 if it can be any.
  std::vector<std::pair<std::string_view, Pair>> members;
  /// Zero if it is of one piece.
  Pair module{};
  Pair gap{};
  /// The first and the last column of each module that a CdTe sensor leaves blind.
  std::optional<Pair> seam{};
  bool has_markers = false;
  Arrangement arrangement = Arrangement::even;
  Blindness blindness = Blindness::none;
  /// Of a pixel at the border of a chip, in pixels.
  double border_width = 1;
  /// Of a cylinder, in metres.
  double radius = 0;
  /// Its pixel is binned so if the PONI file gives no size.
  int usual_binning = 1;
  /// The pixel at a binning of 3, if its maker states more than three times the unbinned one.
  double thrice_binned = 0;
};

const std::vector<DetectorModel>& detector_models();

/// One detector of a family.
struct NamedDetector {
  const DetectorModel* model = nullptr;
  Pair shape{};
  bool is_cdte = false;
};

/// By any of pyFAI's names, in any letter case. The model is null if the name is not known.
NamedDetector find_named(const std::string& name);

/// The family in which a detector of several modules has this shape, or null.
const DetectorModel* find_modular(Pair shape);

/// Whether a name that is not known starts like those of detectors that are no even grid.
bool sounds_uneven(const std::string& name);

/// Whether a pixel lies where two whole chips meet.
inline bool joins_chips(int index, int side, int chip) {
  const int border = (index + 1) / chip;
  return (index % chip == 0 || (index + 1) % chip == 0) && border >= 1 && border < side / chip;
}

}  // namespace asterism::detector
