#include "io/images/tiff.hpp"

#include <fmt/format.h>
#include <tiff.h>

#include <algorithm>
#include <cmath>

namespace asterism::io {
namespace {

std::string little_endian(std::uint64_t value, std::size_t bytes) {
  return {reinterpret_cast<const char*>(&value), bytes};
}

struct Entry {
  std::uint16_t tag;
  TIFFDataType type;
  std::size_t count;
  std::string value;
};

Entry number(std::uint16_t tag, std::uint64_t value, std::size_t bytes) {
  const TIFFDataType wide = bytes == 4 ? TIFF_LONG : TIFF_LONG8;
  return {tag, bytes == 2 ? TIFF_SHORT : wide, 1, little_endian(value, bytes)};
}

Entry text(std::uint16_t tag, std::string value) {
  std::replace_if(
      value.begin(), value.end(), [](char c) { return c < ' ' || c > '~'; }, '?');
  return {tag, TIFF_ASCII, value.size() + 1, value + '\0'};
}

Entry per_centimetre(std::uint16_t tag, double metres) {
  const double pixels = metres > 0 ? std::clamp(0.01 / metres, 1e-6, 1e9) : 1;
  const double denominator = std::clamp(std::floor(1e9 / pixels), 1.0, 1e9);
  return {tag, TIFF_RATIONAL, 1,
          little_endian(static_cast<std::uint64_t>(std::round(pixels * denominator)), 4) +
              little_endian(static_cast<std::uint64_t>(denominator), 4)};
}

// `word` is the size of an offset.
std::vector<Entry> entries_of(const StackHeader& h, int slice, std::uint64_t pixels_at,
                              std::size_t word) {
  const std::string label =
      fmt::format("{}={:.9g}", h.parameter, h.values[static_cast<std::size_t>(slice)]);
  const auto height = static_cast<std::uint64_t>(h.height);
  return {number(TIFFTAG_IMAGEWIDTH, static_cast<std::uint64_t>(h.width), 4),
          number(TIFFTAG_IMAGELENGTH, height, 4),
          number(TIFFTAG_BITSPERSAMPLE, 8 * bytes_of(h.type), 2),
          number(TIFFTAG_COMPRESSION, COMPRESSION_NONE, 2),
          number(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK, 2),
          text(TIFFTAG_IMAGEDESCRIPTION, label + "; " + h.description),
          number(TIFFTAG_STRIPOFFSETS, pixels_at, word),
          number(TIFFTAG_SAMPLESPERPIXEL, 1, 2),
          number(TIFFTAG_ROWSPERSTRIP, height, 4),
          number(TIFFTAG_STRIPBYTECOUNTS, h.slice_bytes(), word),
          per_centimetre(TIFFTAG_XRESOLUTION, h.spacing[0]),
          per_centimetre(TIFFTAG_YRESOLUTION, h.spacing[1]),
          text(TIFFTAG_PAGENAME, label),
          number(TIFFTAG_RESOLUTIONUNIT, h.spacing[0] > 0 ? RESUNIT_CENTIMETER : RESUNIT_NONE, 2),
          number(TIFFTAG_SAMPLEFORMAT,
                 h.type == PixelType::float32 ? SAMPLEFORMAT_IEEEFP : SAMPLEFORMAT_UINT, 2)};
}

// Values that do not fit their entry follow the directory.
void append_directory(const std::vector<Entry>& entries, std::size_t word, bool is_last,
                      std::string& bytes) {
  bytes += little_endian(entries.size(), word == 8 ? 8 : 2);
  const std::size_t values_at = bytes.size() + entries.size() * (4 + 2 * word) + word;
  std::string values;
  for (const Entry& entry : entries) {
    bytes += little_endian(entry.tag, 2) + little_endian(entry.type, 2) +
             little_endian(entry.count, word);
    if (entry.value.size() <= word) {
      bytes.append(entry.value).append(word - entry.value.size(), '\0');
    } else {
      bytes += little_endian(values_at + values.size(), word);
      values.append(entry.value).append(entry.value.size() % 2, '\0');
    }
  }
  bytes += little_endian(is_last ? 0 : values_at + values.size(), word) + values;
}

std::string format_directories(const StackHeader& header, int first, int slices,
                               std::uint64_t pixels_at, std::size_t word) {
  std::string bytes =
      word == 8
          ? "II" + little_endian(TIFF_VERSION_BIG, 2) + little_endian(8, 4) + little_endian(16, 8)
          : "II" + little_endian(TIFF_VERSION_CLASSIC, 2) + little_endian(8, 4);
  for (int i = 0; i < slices; ++i, pixels_at += header.slice_bytes()) {
    append_directory(entries_of(header, first + i, pixels_at, word), word, i + 1 == slices, bytes);
  }
  bytes.resize((bytes.size() + 63) / 64 * 64);
  return bytes;
}

}  // namespace

std::string format_tiff_header(const StackHeader& header, int first_slice, int slices) {
  const auto size_with = [&](std::size_t word) {
    return format_directories(header, first_slice, slices, 0, word).size();
  };
  const bool is_big =
      (size_with(4) + static_cast<std::size_t>(slices) * header.slice_bytes()) >> 32U != 0;
  const std::size_t word = is_big ? 8 : 4;
  return format_directories(header, first_slice, slices, size_with(word), word);
}

}  // namespace asterism::io
