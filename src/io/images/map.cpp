#include "io/images/map.hpp"

#include <algorithm>
#include <cmath>

#include "base/fail.hpp"
#include "io/codecs/gzip_file.hpp"
#include "io/core/text.hpp"
#include "io/images/mrc.hpp"
#include "io/images/spider.hpp"

namespace asterism::io {

namespace {

void place_section(std::span<const float> values, std::size_t section, const ImageLayout& layout,
                   const Map& map) {
  const auto width = static_cast<std::size_t>(layout.width);
  const auto stride = [&](std::size_t i) {
    return std::array{std::size_t{1}, map.side(0), map.side(0) * map.side(1)}.at(layout.axes[i]);
  };
  const std::size_t column_stride = stride(0);
  for (std::size_t row = 0; row < values.size() / width; ++row) {
    float* out = &map.values()[section * stride(2) + row * stride(1)];
    for (std::size_t column = 0; column < width; ++column)
      out[column * column_stride] = values[row * width + column];
  }
}

}  // namespace

ImageName parse_map_name(std::string_view name) {
  if (extension_of(name) != "gz") return parse_image_name(name);
  return {name, parse_image_name(name.substr(0, name.size() - 3)).format};
}

Map read_map(std::string_view name, MapShape shape) {
  const ImageName parsed = parse_map_name(name);
  GzipFile file(parsed.path);
  ImageHeader header{};
  file.read_at(0, header);
  const ImageLayout layout = parse_header(header, parsed);
  if (shape == MapShape::cube && (layout.width != layout.height || layout.width != layout.count)) {
    fail_input("{} is {} x {} x {}; expected a cubic map", name, layout.width, layout.height,
               layout.count);
  }
  file.require_length(layout.offset_of(static_cast<std::uint64_t>(layout.count)) - layout.gap);

  std::array<int, 3> sides{};
  for (std::size_t i = 0; const int side : {layout.width, layout.height, layout.count})
    sides.at(layout.axes[i++]) = side;
  Map map(sides, layout.pixel_size);
  map.origin = layout.origin;
  std::vector<std::byte> stored(layout.image_bytes());
  std::vector<float> values(layout.pixels());
  for (std::size_t section = 0; section < map.side(layout.axes[2]); ++section) {
    file.read_at(layout.offset_of(section), stored);
    convert_pixels(stored.data(), layout.format(), PixelBuffer::of(values));
    place_section(values, section, layout, map);
  }
  check_finite(map, name);
  return map;
}

void check_finite(const Map& map, std::string_view name) {
  if (const auto bad = find_non_finite(map.values())) {
    fail_input("{} holds {} in section {}; expected finite values", name, map.values()[*bad],
               *bad / map.section(0).size());
  }
}

void Map::multiply_by(const Map& mask) const {
  std::ranges::transform(values(), mask.values(), values().begin(), std::multiplies());
}

Statistics statistics_of(std::span<const float> values) {
  float minimum = values[0];
  float maximum = values[0];
  double sum = 0;
  double squares = 0;
#pragma omp simd reduction(min : minimum) reduction(max : maximum) reduction(+ : sum, squares)
  for (std::size_t i = 0; i < values.size(); ++i) {
    const float value = values[i];
    minimum = value < minimum ? value : minimum;
    maximum = value > maximum ? value : maximum;
    sum += value;
    squares += static_cast<double>(value) * value;
  }
  const auto count = static_cast<double>(values.size());
  const double mean = sum / count;
  return {minimum, maximum, static_cast<float>(mean),
          static_cast<float>(std::sqrt(std::max(0.0, squares / count - mean * mean))), count};
}

Statistics pooled(const std::vector<Statistics>& parts) {
  Statistics all{parts.front().minimum, parts.front().maximum};
  double sum = 0;
  double squares = 0;
  for (const Statistics& part : parts) {
    all.minimum = std::min(all.minimum, part.minimum);
    all.maximum = std::max(all.maximum, part.maximum);
    all.count += part.count;
    sum += part.mean * part.count;
    squares += (std::pow(part.deviation, 2.0) + std::pow(part.mean, 2.0)) * part.count;
  }
  const double mean = sum / all.count;
  all.mean = static_cast<float>(mean);
  all.deviation = static_cast<float>(std::sqrt(std::max(0.0, squares / all.count - mean * mean)));
  return all;
}

void write_map(const OutputFile& file, ImageFormat format, const Map& map,
               const std::string& description) {
  if (format != ImageFormat::mrc && std::ranges::count(map.sides(), map.box()) != 3)
    fail_input("{} would be a map that is no cube; expected an .mrc file for that",
               file.path().string());
  const Statistics statistics = statistics_of(map.values());
  const std::vector<std::byte> header =
      format == ImageFormat::mrc
          ? format_mrc_header({map.sides(),
                               true,
                               {map.pixel_size(), map.pixel_size(), map.pixel_size()},
                               statistics,
                               description,
                               map.origin.value_or(std::array<float, 3>{})})
          : format_spider_header(map.box(), map.pixel_size(), statistics, description);
  file.write_at(0, header);
  file.write_at(header.size(), std::as_bytes(map.values()));
}

}  // namespace asterism::io
