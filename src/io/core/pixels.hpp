#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "io/core/input_file.hpp"
#include "io/core/pixel_type.hpp"

namespace asterism::io {

/// Camera counts stay 16 bits wide on their way to a device; everything else becomes float.
constexpr PixelType working_type(PixelType stored) {
  return stored == PixelType::uint8 || stored == PixelType::uint16 ? PixelType::uint16
                                                                   : PixelType::float32;
}

/// The type and the byte order of stored pixels.
struct PixelFormat {
  PixelType type;
  bool big_endian;
};

/// Room for pixels, as float32 or float64. Integers may also become integers of up to 32 bits.
struct PixelBuffer {
  PixelType type;
  void* data;
  std::size_t count;

  static PixelBuffer of(std::span<float> values) {
    return {PixelType::float32, values.data(), values.size()};
  }

  [[nodiscard]] std::span<std::byte> bytes() const {
    return {static_cast<std::byte*>(data), count * bytes_of(type)};
  }
  [[nodiscard]] PixelBuffer part(std::size_t first, std::size_t size) const {
    return {type, bytes().data() + first * bytes_of(type), size};
  }
};

void convert_pixels(const std::byte* stored, PixelFormat format, const PixelBuffer& pixels);

/// From an InputFile or a GzipFile.
template <class File>
void read_pixels(File&& file, std::uint64_t offset, PixelFormat format, const PixelBuffer& pixels) {
  if (format.type == pixels.type && !format.big_endian) return file.read_at(offset, pixels.bytes());
  std::vector<std::byte> stored(pixels.count * bytes_of(format.type));
  file.read_at(offset, stored);
  convert_pixels(stored.data(), format, pixels);
}

}  // namespace asterism::io
