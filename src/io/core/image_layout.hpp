#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "io/core/pixels.hpp"

namespace asterism::io {

/// Headers that claim a longer side are refused.
inline constexpr int longest_side = 65536;

/// The start of an MRC or Spider file, which says all that an ImageLayout has.
using ImageHeader = std::array<std::byte, 1024>;

/// Whether a header's pixel size in Å says anything. Many programs write 1 whatever the size.
inline bool is_stated_pixel_size(double size) {
  return size > 0 && (size < 1 - 1e-5 || size > 1 + 1e-5);
}

/// The layout in a file of the images of a stack, or of the sections of a volume.
struct ImageLayout {
  int width = 0;
  int height = 0;
  int count = 0;
  PixelType type = PixelType::float32;
  bool big_endian = false;
  /// The axes, with 0 for x, along which columns, rows and sections follow one another.
  std::array<std::uint8_t, 3> axes{0, 1, 2};
  /// In Å; 0 if the header has none.
  float pixel_size = 0;
  std::uint64_t first_offset = 0;
  /// Bytes between the end of one image and the start of the next.
  std::uint32_t gap = 0;
  /// Where the first voxel lies along x, y and z, in voxels, if the format can say.
  std::optional<std::array<float, 3>> origin;

  [[nodiscard]] std::size_t pixels() const {
    return static_cast<std::size_t>(width) * static_cast<std::size_t>(height);
  }
  [[nodiscard]] PixelFormat format() const { return {type, big_endian}; }
  [[nodiscard]] std::size_t image_bytes() const { return pixels() * bytes_of(type); }
  [[nodiscard]] std::uint64_t offset_of(std::uint64_t image) const {
    return first_offset + image * (image_bytes() + gap);
  }
};

/// The statistics of some values, which a writer puts into a header.
struct Statistics {
  float minimum = 0;
  float maximum = 0;
  float mean = 0;
  float deviation = 0;
  /// Of the values.
  double count = 0;
};

}  // namespace asterism::io
