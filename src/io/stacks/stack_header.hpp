#pragma once

#include <array>
#include <filesystem>
#include <string>
#include <vector>

#include "io/core/image_layout.hpp"

namespace asterism::io {

/// The header of a file of slices.
struct StackHeader {
  int width;
  int height;
  /// float32, uint16, or uint8 in any file but MRC.
  PixelType type = PixelType::float32;
  /// The quantity that changes from slice to slice, its unit, and its value for each.
  std::string parameter;
  std::string parameter_unit;
  std::vector<double> values;
  /// In metres, along x, y and z. Zero if not known.
  std::array<double, 3> spacing{};
  /// Of the pixels' values.
  std::string unit;
  std::string description;

  [[nodiscard]] int depth() const { return static_cast<int>(values.size()); }
  [[nodiscard]] std::size_t slice_bytes() const {
    return ImageLayout{width, height, 1, type}.image_bytes();
  }
};

/// The text in which a StackWriter keeps the description, from a TIFF, HDF5 or MRC file.
std::string read_title(const std::filesystem::path& path);

}  // namespace asterism::io
