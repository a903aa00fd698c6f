#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

namespace asterism {

/// A detector and its place, as a PONI file of pyFAI's gives them. Lengths are metres and angles
/// radians. Pairs are for rows, then columns.
struct Poni {
  /// For messages.
  std::string name = "the calibration";
  /// pyFAI's name, such as "Eiger2_4M"; empty for a generic detector.
  std::string detector{};
  std::array<std::optional<double>, 2> pixel{};
  std::optional<std::array<int, 2>> shape{};
  int orientation = 3;
  double distance = 0;
  std::array<double, 2> poni{};
  std::array<double, 3> rotation{};
  std::optional<double> wavelength{};
  bool parallax = false;
  std::string sensor_material{};
  double sensor_thickness = 0;
  /// In pixels, in place of a named detector's.
  std::optional<std::array<int, 2>> module{};
  /// A file's keys outside the detector's configuration, which pyFAI passes over too.
  std::vector<std::string> unknown_keys{};

  /// Whether the orientation counts rows (axis 0) or columns (1) from the far end.
  [[nodiscard]] bool reverses(std::size_t axis) const {
    return orientation == 1 || orientation == (axis == 0 ? 2 : 4);
  }
};

}  // namespace asterism
