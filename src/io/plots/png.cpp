#include "io/plots/png.hpp"

#include <png.h>

#include <algorithm>
#include <span>
#include <vector>

#include "base/fail.hpp"

namespace asterism::io {

namespace {

Picture with_full_contrast(std::vector<float> values, std::size_t width) {
  // A few extreme voxels should not set the contrast.
  std::vector<float> sorted = values;
  std::sort(sorted.begin(), sorted.end());
  const float black = sorted[sorted.size() / 1000];
  const float range = std::max(sorted[sorted.size() - 1 - sorted.size() / 1000] - black, 1e-30F);
  for (float& value : values) value = std::clamp((value - black) / range, 0.0F, 1.0F);
  return {width, std::move(values)};
}

}  // namespace

void Picture::add_square(const std::vector<float>& square, std::size_t side) {
  const std::size_t height = shades.size() / width;
  std::vector<float> wider;
  for (std::size_t y = 0; y < height; ++y) {
    std::copy_n(&shades[y * width], width, std::back_inserter(wider));
    for (std::size_t x = 0; x < height; ++x)
      wider.push_back(square[y * side / height * side + x * side / height]);
  }
  *this = {width + height, std::move(wider)};
}

void Picture::add_below(const Picture& other) {
  width = other.width;
  shades.insert(shades.end(), other.shades.begin(), other.shades.end());
}

std::string draw_image(const std::vector<float>& values, std::size_t width) {
  return draw(with_full_contrast(values, width));
}

std::string draw(const Picture& picture) {
  std::vector<png_byte> pixels(picture.shades.size());
  std::ranges::transform(picture.shades, pixels.begin(),
                         [](float shade) { return static_cast<png_byte>(255 * shade); });

  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  image.width = static_cast<png_uint_32>(picture.width);
  image.height = static_cast<png_uint_32>(pixels.size() / picture.width);
  image.format = PNG_FORMAT_GRAY;
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::string bytes(size, '\0');
  if (png_image_write_to_memory(&image, bytes.data(), &size, 0, pixels.data(), 0, nullptr) == 0) {
    fail_run("cannot encode the preview: {}", image.message);
  }
  bytes.resize(size);
  return bytes;
}

std::string draw_curve(const std::vector<float>& values) {
  constexpr std::size_t width = 1000;
  constexpr std::size_t height = 400;
  constexpr double margin = 10;
  const double bottom = std::min(std::ranges::min(values), 0.0F);
  const double range = std::max(std::ranges::max(values) - bottom, 1e-30);
  const auto row_of = [&](double value) {
    return static_cast<std::size_t>(std::lerp(height - margin, margin, (value - bottom) / range));
  };
  std::vector<float> pixels(width * height, 1);
  for (std::size_t x = 0; x < width; ++x) {
    pixels[row_of(0) * width + x] = 0.7F;
    const std::size_t first = x * values.size() / width;
    const std::size_t last = std::min((x + 1) * values.size() / width, values.size() - 1);
    const auto [low, high] =
        std::ranges::minmax(std::span(values).subspan(first, last - first + 1));
    for (std::size_t y = row_of(high); y <= row_of(low); ++y) pixels[y * width + x] = 0;
  }
  return draw_image(pixels, width);
}

Picture central_sections(const Map& map) {
  const std::size_t side = map.side();
  const std::size_t centre = side / 2;
  const std::size_t zoom = std::max<std::size_t>(1, 256 / side);
  std::vector<float> values;
  for (std::size_t line = side * zoom; line-- > 0;) {
    const std::size_t up = line / zoom;
    for (std::size_t i = 0; i < side; ++i)
      values.insert(values.end(), zoom, map.row(centre, up)[i]);
    for (std::size_t i = 0; i < side; ++i)
      values.insert(values.end(), zoom, map.row(up, centre)[i]);
    for (std::size_t i = 0; i < side; ++i)
      values.insert(values.end(), zoom, map.row(up, i)[centre]);
  }
  return with_full_contrast(values, 3 * side * zoom);
}

}  // namespace asterism::io
