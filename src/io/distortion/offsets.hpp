#pragma once

#include <array>
#include <filesystem>
#include <vector>

namespace asterism::io {

/// How far each pixel of a Pilatus lies before its place on the grid, in hundredths of a pixel.
struct PixelOffsets {
  std::array<int, 2> shape;
  /// Down the rows and along them, each as [row][column].
  std::array<std::vector<float>, 2> hundredths;
};

/// From an image for rows (y) and one for columns (x), which must have this shape.
PixelOffsets read_offsets(const std::array<std::filesystem::path, 2>& files,
                          std::array<int, 2> shape);

}  // namespace asterism::io
