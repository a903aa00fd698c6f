#pragma once

#include <climits>
#include <cstddef>
#include <cstdint>

#include "asterism/device.hpp"
#include "base/host_device.hpp"
#include "base/span.hpp"
#include "io/core/pixel_type.hpp"

namespace asterism::io {

/// Images in the memory of the host or of a GPU, with any distances between their pixels.
struct StridedImages {
  /// Images that lie one after another, as [image][row][column].
  static StridedImages packed(void* first, PixelType type, int width, int height, int count) {
    const auto pixel = static_cast<std::int64_t>(bytes_of(type));
    return {static_cast<std::byte*>(first), type, width, height, count, pixel, pixel * width,
            pixel * width * height};
  }

  std::byte* data;
  PixelType type;
  int width;
  int height;
  int count;
  /// In bytes.
  std::int64_t column_stride;
  std::int64_t row_stride;
  std::int64_t image_stride;
  Device device{};
  /// An array of four axes has groups of images.
  int group_size = INT_MAX;
  std::int64_t group_stride = 0;
  /// The number that image 0 has in the array at `data`.
  int first_image = 0;

  [[nodiscard]] ASTERISM_SHARED std::byte* row_of(int image, int row) const {
    const int number = first_image + image;
    return data + number / group_size * group_stride + number % group_size * image_stride +
           row * row_stride;
  }

  [[nodiscard]] bool is_on_gpu() const { return device.kind == DeviceKind::cuda; }
  [[nodiscard]] bool has_groups() const { return group_size != INT_MAX; }
  [[nodiscard]] std::size_t row_bytes() const {
    return static_cast<std::size_t>(width) * bytes_of(type);
  }
  [[nodiscard]] std::size_t pixels() const {
    return static_cast<std::size_t>(width) * static_cast<std::size_t>(height);
  }
  /// Whether each image is one piece of memory.
  [[nodiscard]] bool has_packed_images() const {
    return (width == 1 || static_cast<std::size_t>(column_stride) == bytes_of(type)) &&
           (height == 1 || static_cast<std::size_t>(row_stride) == row_bytes());
  }

  [[nodiscard]] StridedImages part(const Span& images, const Span& rows) const {
    StridedImages some = *this;
    some.data += rows.first * row_stride;
    some.first_image += images.first;
    some.count = images.count;
    some.height = rows.count;
    return some;
  }

  /// Row r of image i is then row i of image r. Not for groups.
  [[nodiscard]] StridedImages with_images_and_rows_swapped() const {
    return {row_of(0, 0),  type,         width,      count, height,
            column_stride, image_stride, row_stride, device};
  }
};

}  // namespace asterism::io
