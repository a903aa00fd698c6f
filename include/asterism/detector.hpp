#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace asterism {

/// A detector and its place, as a PONI file of pyFAI's gives them. Lengths are metres and angles
/// radians. Pairs are for rows, then columns.
struct Poni {
  /// For messages.
  std::string name = "the calibration";
  /// pyFAI's name, such as "Eiger2_4M", or a `detector_file`; empty for a generic detector.
  std::string detector{};
  std::array<std::optional<double>, 2> pixel{};
  std::optional<std::array<int, 2>> shape{};
  /// 1 to 4. With 0 it is that of the `detector_file`, or else 3.
  int orientation = 0;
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
  /// A spline file of Fit2D's, which also gives the pixel size and the shape.
  std::filesystem::path spline{};
  /// Images of how far a Pilatus's pixels lie from their places, in hundredths of a pixel.
  std::filesystem::path x_offset_file{};
  std::filesystem::path y_offset_file{};
  /// A NeXus file in which pyFAI has saved a detector, with or without a table of corners.
  std::filesystem::path detector_file{};
  /// How many of the detector's pixels make one of a frame's, if `pixel` does not say so.
  std::optional<std::array<int, 2>> binning{};
  /// Of a cylindrical detector, in place of the named one's.
  std::optional<double> radius{};

  /// Whether the orientation counts rows (axis 0) or columns (1) from the far end.
  [[nodiscard]] bool reverses(std::size_t axis) const {
    return orientation == 1 || orientation == (axis == 0 ? 2 : 4);
  }
};

}  // namespace asterism
