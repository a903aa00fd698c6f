#include "io/images.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <vector>

#include "io/mrc.hpp"
#include "io/spider.hpp"
#include "io/text.hpp"
#include "runtime/fail.hpp"

namespace asterism::io {
namespace {

constexpr std::uint32_t exponent_bits = 0x7f800000;

std::optional<ImageFormat> format_of(std::string_view extension) {
  for (const std::string_view mrc : {"mrc", "mrcs", "map", "st", "ali", "rec"}) {
    if (extension == mrc) return ImageFormat::mrc;
  }
  for (const std::string_view spider : {"spi", "stk", "vol", "xmp"}) {
    if (extension == spider) return ImageFormat::spider;
  }
  return std::nullopt;
}

// Without branches, so that it vectorises. Subnormal halves go through integers: a subnormal
// float operand would cost a hundred cycles on some processors.
float from_half(std::uint16_t half) {
  const std::uint32_t magnitude = half & 0x7fffU;
  const std::uint32_t normal =
      (magnitude << 13U) + (magnitude >= 0x7c00U ? 0x70000000U : 0x38000000U);
  const auto subnormal =
      std::bit_cast<std::uint32_t>(static_cast<float>(static_cast<int>(magnitude)) * 0x1p-24F);
  return std::bit_cast<float>((magnitude < 0x400U ? subnormal : normal) |
                              static_cast<std::uint32_t>(half & 0x8000U) << 16U);
}

template <class Stored, class Convert>
void read_converted(const InputFile& file, const ImageLayout& layout, std::uint64_t offset,
                    std::span<float> pixels, Convert convert) {
  std::vector<Stored> stored(pixels.size());
  file.read_at(offset, std::as_writable_bytes(std::span(stored)));
  if constexpr (sizeof(Stored) == 2) {
    if (layout.big_endian) {
      for (Stored& value : stored) {
        value = static_cast<Stored>(__builtin_bswap16(static_cast<std::uint16_t>(value)));
      }
    }
  }
  std::transform(stored.begin(), stored.end(), pixels.begin(), convert);
}

}  // namespace

ImageName parse_image_name(std::string_view name) {
  if (const std::size_t colon = name.rfind(':'); colon != std::string_view::npos) {
    if (const auto format = format_of(lower_case(name.substr(colon + 1)))) {
      return {name.substr(0, colon), *format};
    }
  }
  if (const auto format = format_of(extension_of(name))) return {name, *format};
  fail_input(
      "cannot tell the format of '{}'; expected .mrc, .mrcs, .map, .spi, .stk or .vol, or a suffix "
      "such as :mrc",
      name);
}

ImageLayout read_layout(const InputFile& file, ImageFormat format) {
  const ImageLayout layout =
      format == ImageFormat::mrc ? read_mrc_layout(file) : read_spider_layout(file);
  const double needed = static_cast<double>(layout.first_offset) - layout.gap +
                        layout.count * static_cast<double>(layout.image_bytes() + layout.gap);
  if (static_cast<double>(file.size()) < needed) {
    fail_input("{} is truncated: it has {} bytes, and its {} images of {} x {} need {:.0f}",
               file.path().string(), file.size(), layout.count, layout.width, layout.height,
               needed);
  }
  return layout;
}

void read_image(const InputFile& file, const ImageLayout& layout, std::uint64_t index,
                std::span<float> pixels) {
  const std::uint64_t offset = layout.offset_of(index);
  const auto widen = [](auto value) { return static_cast<float>(value); };
  switch (layout.type) {
    case PixelType::int8:
      return read_converted<std::int8_t>(file, layout, offset, pixels, widen);
    case PixelType::int16:
      return read_converted<std::int16_t>(file, layout, offset, pixels, widen);
    case PixelType::uint16:
      return read_converted<std::uint16_t>(file, layout, offset, pixels, widen);
    case PixelType::float16:
      return read_converted<std::uint16_t>(file, layout, offset, pixels,
                                           [](std::uint16_t half) { return from_half(half); });
    case PixelType::float32:
      file.read_at(offset, std::as_writable_bytes(pixels));
  }
  if (!layout.big_endian) return;
  for (float& pixel : pixels) {
    pixel = std::bit_cast<float>(__builtin_bswap32(std::bit_cast<std::uint32_t>(pixel)));
  }
}

std::optional<std::size_t> find_non_finite(std::span<const float> values) {
  // Adding one to an exponent of all ones carries into the sign bit.
  std::uint32_t carries = 0;
  for (const float value : values) {
    carries |= (std::bit_cast<std::uint32_t>(value) & exponent_bits) + 0x00800000U;
  }
  if (carries >> 31U == 0) return std::nullopt;
  return static_cast<std::size_t>(
      std::find_if(values.begin(), values.end(), [](float v) { return !std::isfinite(v); }) -
      values.begin());
}

}  // namespace asterism::io
