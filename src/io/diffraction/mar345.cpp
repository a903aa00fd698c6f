#include "base/fail.hpp"
#include "io/core/byte_order.hpp"
#include "io/core/text.hpp"
#include "io/diffraction/formats.hpp"
#include "io/diffraction/single_image.hpp"

namespace asterism::io {
namespace {

constexpr std::size_t header_bytes = 4096;
constexpr std::string_view little_mark{"\xd2\x04\0\0", 4};
constexpr std::string_view big_mark{"\0\0\x04\xd2", 4};

// Sixteen numbers, and then lines of "KEY value" that repeat them and say more.
HeaderItems read_header(GzipFile& file) {
  std::vector<std::byte> bytes = file.bytes_at(0, header_bytes);
  const std::string_view text(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  HeaderItems header(file.path());
  for (const std::string_view line : split_at(text.substr(64), "\n")) {
    if (const std::size_t blank = line.find(' '); blank != std::string::npos)
      header.set(line.substr(0, blank), line.substr(blank));
  }
  const Words words{bytes, text.starts_with(big_mark)};
  for (std::size_t word = 0;
       const char* key : {"Mark", "Columns", "NumHigh", "Format", "Collection", "NumPixels"})
    header.set(key, std::to_string(words.get<std::int32_t>(word++)));
  header.set("BigEndian", words.big_endian ? "1" : "0");
  return header;
}

Frames::Description describe(const HeaderItems& header) {
  constexpr int spiral = 2;
  if (header.number("Format") == spiral) header.fail("Format", "1, a packed image, and no spiral");
  // The largest plate has 3450 pixels a side.
  constexpr double most_side = 4096;
  const std::int64_t width = header.whole("Columns", 2, most_side);
  const std::int64_t pixels = header.whole("NumPixels", 1, most_side * most_side);
  if (pixels % width != 0) header.fail("NumPixels", "a whole number of rows");
  return describe_single_image(header.path(), width, pixels / width, PixelType::uint32);
}

/// Numbers of any width, with the lowest bit first.
class BitReader {
 public:
  explicit BitReader(std::string_view bytes) : rest_(bytes) {}

  std::uint32_t next(unsigned bits) {
    for (; held_ < bits; held_ += 8) {
      ran_out = ran_out || rest_.empty();
      if (ran_out) return 0;
      buffer_ |= std::uint64_t{static_cast<unsigned char>(rest_.front())} << held_;
      rest_.remove_prefix(1);
    }
    const auto value = static_cast<std::uint32_t>(buffer_ & ((std::uint64_t{1} << bits) - 1));
    buffer_ >>= bits;
    held_ -= bits;
    return value;
  }

  /// In two's complement, modulo 2^32.
  std::uint32_t next_signed(unsigned bits) {
    const std::uint32_t sign = bits > 0 ? 1U << (bits - 1) : 0;
    return (next(bits) ^ sign) - sign;
  }

  bool ran_out = false;

 private:
  std::string_view rest_;
  std::uint64_t buffer_ = 0;
  unsigned held_ = 0;
};

// Runs of 2^n differences of one width. Each is from the rounded mean of the pixel before and the
// three above, which are taken as signed 16-bit numbers.
bool unpack(std::string_view bytes, bool is_version_2, std::size_t width,
            std::vector<std::uint32_t>& counts) {
  constexpr std::array<unsigned, 8> widths_1 = {0, 4, 5, 6, 7, 8, 16, 32};
  constexpr std::array<unsigned, 15> widths_2 = {0,  4,  5,  6,  7,  8,  9, 10,
                                                 11, 12, 13, 14, 15, 16, 32};
  const std::span<const unsigned> widths =
      is_version_2 ? std::span<const unsigned>(widths_2) : widths_1;
  const unsigned field_bits = is_version_2 ? 4 : 3;
  const auto at = [&](std::size_t i) { return int{static_cast<std::int16_t>(counts[i])}; };
  BitReader reader(bytes);
  for (std::size_t i = 0; i < counts.size() && !reader.ran_out;) {
    const std::size_t end =
        std::min(counts.size(), i + (std::size_t{1} << reader.next(field_bits)));
    const std::uint32_t code = reader.next(field_bits);
    if (code >= widths.size()) return false;
    for (; i < end; ++i) {
      const int before = i > 0 ? at(i - 1) : 0;
      const int guess =
          i > width ? (before + at(i - width + 1) + at(i - width) + at(i - width - 1) + 2) / 4
                    : before;
      counts[i] = (static_cast<std::uint32_t>(guess) + reader.next_signed(widths[code])) & 0xffffU;
    }
  }
  return !reader.ran_out;
}

std::size_t overflows_in(const HeaderItems& header, std::uint64_t pixels) {
  return static_cast<std::size_t>(header.whole("NumHigh", 0, static_cast<double>(pixels)));
}

// Counts above 65535 come first, as pairs of a pixel's number from 1 and its count.
void decode(GzipFile& file, const HeaderItems& header, const Frames::Description& about,
            const PixelBuffer& pixels) {
  const std::size_t high = overflows_in(header, pixels.count);
  std::vector<std::byte> pairs = file.bytes_at(header_bytes, 8 * high);
  const std::string rest = file.text_at(header_bytes + pairs.size(), 5 * pixels.count + 4096);
  constexpr std::string_view title = "CCP4 packed image";
  const std::size_t start = rest.find(title);
  const std::size_t end = rest.find('\n', start);
  const std::string sides = fmt::format("X: {:04}, Y: {:04}", about.width, about.height);
  if (end == std::string::npos || rest.find(sides, start) > end)
    fail_input("{} is damaged: expected a CCP4 packed image with {}", about.name, sides);
  std::vector<std::uint32_t> counts(pixels.count);
  if (!unpack(std::string_view(rest).substr(end + 1),
              rest.compare(start + title.size(), 3, " V2") == 0,
              static_cast<std::size_t>(about.width), counts))
    fail_input("{} is truncated or damaged: it does not unpack to {} pixels", about.name,
               counts.size());
  const Words words{pairs, header.number("BigEndian") == 1};
  for (std::size_t i = 0; i < high; ++i) {
    const auto number = words.get<std::uint32_t>(2 * i);
    if (number > counts.size())
      fail_input("{} is damaged: it lists an overflow beyond its pixels", about.name);
    if (number > 0) counts[number - 1] = words.get<std::uint32_t>(2 * i + 1);
  }
  convert_pixels(std::as_bytes(std::span(counts)).data(), {about.type, false}, pixels);
}

std::uint64_t least_bytes(const HeaderItems& header, std::uint64_t pixels) {
  return header_bytes + 8 * overflows_in(header, pixels);
}

}  // namespace

bool is_mar345(std::string_view start) {
  return start.starts_with(little_mark) || start.starts_with(big_mark);
}

std::shared_ptr<Frames> open_mar345_frames(const std::filesystem::path& path) {
  return open_single_image(path, {read_header, describe, least_bytes, decode});
}

}  // namespace asterism::io
