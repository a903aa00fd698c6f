#include "io/images/images.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/fail.hpp"
#include "io/core/text.hpp"
#include "io/images/mrc.hpp"
#include "io/images/spider.hpp"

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

}  // namespace

ImageName parse_image_name(std::string_view name) {
  if (const std::size_t colon = name.rfind(':'); colon != std::string_view::npos) {
    if (const auto format = format_of(lower_case(name.substr(colon + 1)))) {
      return {name.substr(0, colon), *format};
    }
  }
  if (const auto format = format_of(extension_of(name))) return {name, *format};
  if (extension_of(name) == "gz")
    fail_input("{} is compressed, which only a map that is read may be", name);
  fail_input(
      "cannot tell the format of '{}'; expected .mrc, .mrcs, .map, .spi, .stk or .vol, or a suffix "
      "such as :mrc",
      name);
}

ImageLayout parse_header(const ImageHeader& header, const ImageName& name) {
  return name.format == ImageFormat::mrc ? parse_mrc_header(header, name.path)
                                         : parse_spider_header(header, name.path);
}

ImageLayout read_layout(const InputFile& file, ImageFormat format) {
  ImageHeader header{};
  if (file.size() < header.size()) {
    fail_input("{} is truncated: it has {} bytes, and a header alone takes {}",
               file.path().string(), file.size(), header.size());
  }
  file.read_at(0, header);
  const ImageLayout layout = parse_header(header, {file.path(), format});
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
  read_pixels(file, layout.offset_of(index), layout.format(), PixelBuffer::of(pixels));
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
