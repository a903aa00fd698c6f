#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

// The NeXus files in which pyFAI saves a detector. Lengths are metres, and pairs are for rows, then
// columns.
namespace asterism::io {

/// What such a file has that a PONI file may override.
struct DetectorDefaults {
  int orientation = 3;
  std::string sensor_material{};
  double sensor_thickness = 0;
};

/// Values for each pixel, as [row][column][value]. They may be those of the unbinned detector.
template <class T>
struct PixelTable {
  std::vector<T> values{};
  std::size_t columns = 0;
  std::size_t values_per_pixel = 1;
  /// How many of its pixels make one of the detector's.
  std::array<int, 2> binning{1, 1};

  [[nodiscard]] const T* at(std::size_t row, std::size_t column) const {
    return &values[(row * columns + column) * values_per_pixel];
  }
};

/// The pixels of a detector. A table that the file lacks is empty.
struct DetectorDefinition {
  std::array<int, 2> shape{};
  std::optional<std::array<double, 2>> pixel{};
  /// z, y and x of four or six corners. Those that are not finite in the file are 0 here.
  PixelTable<float> corners{};
  /// 1 for each pixel of `corners` that had such a corner.
  PixelTable<std::uint8_t> unplaced{};
  /// What the file claims of the corners.
  bool is_flat = true;
  bool is_contiguous = true;
  PixelTable<std::uint8_t> mask{};
  std::vector<float> dark{};
  std::vector<float> flat{};
  /// The least and the greatest value that stands for a bad pixel.
  std::optional<std::array<double, 2>> dummy{};

  [[nodiscard]] bool has_hexagons() const { return corners.values_per_pixel == 18; }
};

/// Both read the detector that was saved last, if there are several.
DetectorDefaults read_detector_defaults(const std::filesystem::path& path);
DetectorDefinition read_detector_definition(const std::filesystem::path& path);

}  // namespace asterism::io
