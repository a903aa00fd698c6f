#include "io/images/spider.hpp"

#include <cmath>

#include "base/fail.hpp"
#include "io/core/byte_order.hpp"

namespace asterism::io {
namespace {

constexpr std::size_t smallest_header = sizeof(ImageHeader);

namespace word {
constexpr std::size_t sections = 0, height = 1, records = 2, form = 4, has_statistics = 5,
                      maximum = 6, minimum = 7, mean = 8, deviation = 9, width = 11,
                      header_records = 12, scale = 20, header_bytes = 21, record_bytes = 22,
                      is_stack = 23, image_count = 25, pixel_size = 37, title = 216;
}

constexpr float image_form = 1;
constexpr float volume_form = 3;

bool is_count(const Words& words, std::size_t at, float least, float most) {
  const auto value = words.get<float>(at);
  return value >= least && value <= most && value == std::trunc(value);
}

bool is_plausible(const Words& words) {
  const auto form = words.get<float>(word::form);
  return (form == image_form || form == volume_form) &&
         is_count(words, word::width, 1, longest_side) &&
         is_count(words, word::height, 1, longest_side) &&
         is_count(words, word::sections, 1, longest_side) &&
         is_count(words, word::header_bytes, smallest_header, 8 * longest_side);
}

}  // namespace

ImageLayout parse_spider_header(ImageHeader bytes, const std::filesystem::path& path) {
  const Words words{bytes, !is_plausible(Words{bytes})};
  const bool is_stack = words.get<float>(word::is_stack) > 0;
  if (!is_plausible(words) || (is_stack && !is_count(words, word::image_count, 0, 2e9F))) {
    fail_input("{0} is not a real-valued Spider file; if it is MRC, name it as {0}:mrc",
               path.string());
  }
  const auto count = [&](std::size_t at) { return static_cast<int>(words.get<float>(at)); };
  if (is_stack && count(word::sections) > 1) {
    fail_input("{} is a stack of volumes; expected images or one volume", path.string());
  }

  const auto header = static_cast<std::uint32_t>(count(word::header_bytes));
  const auto pixel_size = words.get<float>(word::pixel_size);
  return {.width = count(word::width),
          .height = count(word::height),
          .count = count(is_stack ? word::image_count : word::sections),
          .big_endian = words.big_endian,
          .pixel_size = std::isfinite(pixel_size) && pixel_size > 0 ? pixel_size : 0,
          .first_offset = is_stack ? 2 * header : header,
          .gap = is_stack ? header : 0};
}

std::vector<std::byte> format_spider_header(int box, double pixel_size,
                                            const Statistics& statistics,
                                            std::string_view description) {
  const int header_records = (256 + box - 1) / box;
  std::vector<std::byte> bytes(static_cast<std::size_t>(4 * box * header_records));
  const Words words{bytes};
  const auto set = [&](std::size_t at, double value) { words.set(at, static_cast<float>(value)); };
  for (const std::size_t side : {word::sections, word::height, word::width}) set(side, box);
  set(word::records, box * box + header_records);
  set(word::form, volume_form);
  set(word::has_statistics, 1);
  set(word::maximum, statistics.maximum);
  set(word::minimum, statistics.minimum);
  set(word::mean, statistics.mean);
  set(word::deviation, statistics.deviation);
  set(word::header_records, header_records);
  set(word::scale, 1);
  set(word::header_bytes, static_cast<double>(bytes.size()));
  set(word::record_bytes, 4 * box);
  set(word::pixel_size, pixel_size);
  description = description.substr(0, smallest_header - 4 * word::title);
  std::memcpy(&bytes[4 * word::title], description.data(), description.size());
  return bytes;
}

}  // namespace asterism::io
