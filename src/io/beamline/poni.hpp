#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace asterism::io {

/// A calibration of pyFAI's, in metres and radians. Pairs are for rows, then columns.
struct Poni {
  /// For messages.
  std::string name;
  /// Empty for a generic one.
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
  /// Those outside the detector's configuration, which pyFAI passes over too.
  std::vector<std::string> unknown_keys{};

  /// Whether the orientation counts rows (axis 0) or columns (1) from the far end.
  [[nodiscard]] bool reverses(std::size_t axis) const {
    return orientation == 1 || orientation == (axis == 0 ? 2 : 4);
  }
};

/// Versions 1 to 3. Refuses splines, offset files, and any unknown key of the detector's
/// configuration.
Poni read_poni(const std::filesystem::path& path);

/// Version 2.1, or 3 with parallax.
std::string format_poni(const Poni& poni);

}  // namespace asterism::io
