#include "support/inputs/image_files.hpp"

#include <cmath>
#include <cstdint>
#include <cstring>

namespace support {
namespace {

template <class T>
T value_at(const std::string& bytes, std::size_t offset) {
  T value{};
  std::memcpy(&value, &bytes.at(offset + sizeof(T) - 1) - (sizeof(T) - 1), sizeof(T));
  return value;
}

double from_half(int bits) {
  const int exponent = bits / 1024 % 32;
  const double magnitude =
      exponent == 0 ? std::ldexp(bits % 1024, -24) : std::ldexp(1024 + bits % 1024, exponent - 25);
  return bits >= 32768 ? -magnitude : magnitude;
}

}  // namespace

std::string mrc_bytes(int width, int height, const std::vector<double>& values,
                      const MrcStyle& style) {
  std::string bytes(1024U + static_cast<std::size_t>(style.extended_bytes), '\0');
  const auto set = [&](std::size_t word, auto value) {
    bytes.replace(4 * word, 4, bytes_of(value, style.big_endian));
  };
  set(0, width);
  set(1, height);
  set(2, static_cast<int>(values.size()) / (width * height));
  set(3, style.mode);
  set(7, width);
  set(10, static_cast<float>(width) * style.pixel_size);
  set(23, style.extended_bytes);
  for (const double value : values) {
    if (style.mode == 0) {
      bytes += bytes_of(static_cast<std::int8_t>(value));
    } else if (style.mode == 2) {
      bytes += bytes_of(static_cast<float>(value), style.big_endian);
    } else {
      bytes += bytes_of(static_cast<std::uint16_t>(static_cast<int>(value)), style.big_endian);
    }
  }
  return bytes;
}

std::string spider_stack_bytes(int box, const std::vector<double>& values, bool big_endian) {
  const int header_bytes = 4 * box * ((255 + box) / box);
  std::string header(static_cast<std::size_t>(header_bytes), '\0');
  const auto set = [&](std::size_t word, int value) {
    header.replace(4 * word, 4, bytes_of(static_cast<float>(value), big_endian));
  };
  set(0, 1);
  set(1, box);
  set(4, 1);
  set(11, box);
  set(21, header_bytes);
  const std::string image_header = header;
  set(23, 2);
  set(25, static_cast<int>(values.size()) / (box * box));
  std::string bytes = header;
  for (int i = 0; const double value : values) {
    if (i++ % (box * box) == 0) bytes += image_header;
    bytes += bytes_of(static_cast<float>(value), big_endian);
  }
  return bytes;
}

Cube empty_cube(int box) {
  return {box, std::vector<double>(static_cast<std::size_t>(std::pow(box, 3)))};
}

Cube read_cube(const fs::path& path) {
  const std::string bytes = read_file(path);
  const bool is_spider = path.extension() == ".vol";
  const bool is_half = !is_spider && value_at<int>(bytes, 12) == 12;
  Cube cube =
      empty_cube(is_spider ? static_cast<int>(value_at<float>(bytes, 0)) : value_at<int>(bytes, 0));
  std::size_t offset = is_spider ? static_cast<std::size_t>(value_at<float>(bytes, 84))
                                 : 1024 + value_at<std::uint32_t>(bytes, 92);
  for (double& value : cube.values) {
    value = is_half ? from_half(value_at<std::uint16_t>(bytes, offset))
                    : value_at<float>(bytes, offset);
    offset += is_half ? 2 : 4;
  }
  return cube;
}

}  // namespace support
