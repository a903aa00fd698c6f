#include "support/inputs/plate_files.hpp"

#include <bzlib.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstdint>

namespace support {
namespace {

std::string padded_to(std::string text, std::size_t step, char filler) {
  text.resize((text.size() + step - 1) / step * step, filler);
  return text;
}

// In runs of two pixels, each as narrow as its differences allow.
std::string pack_as_ccp4(const Stack& frame, int version) {
  const std::vector<int> widths =
      version == 1 ? std::vector{0, 4, 5, 6, 7, 8, 16, 32}
                   : std::vector{0, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 32};
  const auto at = [&](int i) {
    return int{static_cast<std::int16_t>(static_cast<int>(std::min(frame(0, 0, i), 65535.0)))};
  };
  const auto difference = [&](int i) {
    const int w = frame.width;
    if (i <= w) return at(i) - (i > 0 ? at(i - 1) : 0);
    return at(i) - (at(i - 1) + at(i - w - 1) + at(i - w) + at(i - w + 1) + 2) / 4;
  };
  std::string bytes;
  int used = 0;
  const auto put = [&](std::int64_t value, int bits) {
    for (int bit = 0; bit < bits; ++bit, ++used) {
      if (used % 8 == 0) bytes += '\0';
      bytes.back() = static_cast<char>(bytes.back() | (value >> bit & 1) << used % 8);
    }
  };
  const int pixels = frame.width * frame.height;
  for (int first = 0; first < pixels; first += 2) {
    const int last = std::min(first + 1, pixels - 1);
    const int largest = std::max(std::abs(difference(first)), std::abs(difference(last)));
    const auto width = std::ranges::find_if(
        widths, [&](int bits) { return 2 * largest < std::int64_t{1} << bits; });
    put(last - first, 2 + version);
    put(width - widths.begin(), 2 + version);
    for (int i = first; i <= last; ++i) put(difference(i), *width);
  }
  return bytes;
}

}  // namespace

std::string format_smv(const Stack& frame, const TypeName& type, const std::string& items) {
  const std::string header = fmt::format(
      "{{\nHEADER_BYTES=  512;\nDIM=2;\nBYTE_ORDER={}_endian;\n{};\nSIZE1={};\nSIZE2={};\n{}}}\f",
      type[0] == '<' ? "little" : "big",
      type[1] == 'u' ? "TYPE=unsigned_short" : "TYPE=mad;\nData_type=long int", frame.width,
      frame.height, items);
  return padded_to(header, 512, ' ') + bytes_of(frame.values, type);
}

std::string format_mar345(const Stack& frame, int version, bool big_endian) {
  std::vector<double> pairs;
  for (double number = 1; const double value : frame.values) {
    if (value > 65535) pairs.insert(pairs.end(), {number, value});
    ++number;
  }
  const TypeName word = big_endian ? ">i4" : "<i4";
  const std::string numbers =
      bytes_of({1234, 1.0 * frame.width, static_cast<double>(pairs.size()) / 2, 1, 1,
                1.0 * frame.width * frame.height},
               word);
  return padded_to(padded_to(numbers, 64, '\0') + "mar research\nTIME 5\nEND OF HEADER\n", 4096,
                   ' ') +
         padded_to(bytes_of(pairs, word), 64, '\0') +
         fmt::format("\nCCP4 packed image{}, X: {:04}, Y: {:04}\n", version == 2 ? " V2" : "",
                     frame.width, frame.height) +
         pack_as_ccp4(frame, version);
}

std::string format_bruker(const Stack& frame, int format) {
  const double baseline = format == 100 ? 32 : 0;
  std::vector<double> bytes, under, over, far_over;
  std::string text_table;
  for (const double count : frame.values) {
    const double value = count - baseline;
    if (value <= 0) under.push_back(count);
    if (value >= 255) text_table += fmt::format("{:9}{:7}", static_cast<int>(count), bytes.size());
    if (value >= 255) over.push_back(std::min(value, 65535.0));
    if (value >= 65535) far_over.push_back(value);
    bytes.push_back(std::clamp(value, 0.0, 255.0));
  }
  std::string header;
  const auto add = [&](const char* key, const auto& value) {
    header += fmt::format("{:7}:{:<72}", key, value);
  };
  add("FORMAT", format);
  add("VERSION", 18);
  add("HDRBLKS", 5);
  add("NOVERFL", format == 86
                     ? fmt::to_string(over.size())
                     : fmt::format("{} {} {}", under.size(), over.size(), far_over.size()));
  add("NPIXELB", format == 86 ? "1" : "1 1");
  add("NROWS", frame.height);
  add("NCOLS", frame.width);
  add("NEXP", "1 0 32 0 0");
  add("LINEAR", "1.0 0.0");
  const std::string image = padded_to(header, 5 * 512, ' ') + bytes_of(bytes, "<u1");
  if (format == 86) return image + text_table;
  return image + padded_to(bytes_of(under, "<i1"), 16, '\0') +
         padded_to(bytes_of(over, "<u2"), 16, '\0') +
         padded_to(bytes_of(far_over, "<i4"), 16, '\0');
}

std::string compress_bzip2(std::string bytes) {
  std::string packed(2 * bytes.size() + 600, '\0');
  auto size = static_cast<unsigned>(packed.size());
  BZ2_bzBuffToBuffCompress(packed.data(), &size, bytes.data(), static_cast<unsigned>(bytes.size()),
                           1, 0, 0);
  return packed.substr(0, size);
}

}  // namespace support
