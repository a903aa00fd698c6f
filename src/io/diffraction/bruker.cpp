#include <algorithm>

#include "base/fail.hpp"
#include "base/host_device.hpp"
#include "io/core/text.hpp"
#include "io/diffraction/formats.hpp"
#include "io/diffraction/single_image.hpp"

namespace asterism::io {
namespace {

namespace fs = std::filesystem;
using Counts = std::vector<std::int32_t>;

constexpr std::size_t line_bytes = 80;

std::size_t length_of(const HeaderItems& header) {
  constexpr std::size_t block_bytes = 512;
  return block_bytes * static_cast<std::size_t>(header.whole("HDRBLKS", 1, 2048));
}

// Lines of "KEY    :value". A value that takes several lines repeats its key.
HeaderItems parse(const fs::path& path, std::string_view text) {
  HeaderItems header(path);
  for (std::size_t start = 0; start < text.size(); start += line_bytes) {
    const std::string_view line = text.substr(start, line_bytes);
    const std::size_t colon = line.find(':');
    if (colon != std::string_view::npos && !header.find(trimmed(line.substr(0, colon))))
      header.set(line.substr(0, colon), line.substr(colon + 1));
  }
  return header;
}

HeaderItems read_header(GzipFile& file) {
  std::string text = file.text_at(0, 6 * line_bytes);
  text += file.text_at(text.size(), length_of(parse(file.path(), text)) - text.size());
  return parse(file.path(), text);
}

// A stored value times the first, plus the second, is the pixel.
std::array<double, 2> scale_of(const HeaderItems& header) {
  const double slope = header.number("LINEAR").value_or(0);
  return slope == 0 ? std::array{1.0, 0.0}
                    : std::array{slope, header.number("LINEAR", 1).value_or(0)};
}

bool is_scaled(const HeaderItems& header) { return scale_of(header) != std::array{1.0, 0.0}; }

Frames::Description describe(const HeaderItems& header) {
  if (header.number("FORMAT") != 86 && header.number("FORMAT") != 100)
    header.fail("FORMAT", "86 or 100");
  return describe_single_image(header.path(), header.whole("NCOLS", 1, longest_side),
                               header.whole("NROWS", 1, longest_side),
                               is_scaled(header) ? PixelType::float32 : PixelType::int32);
}

/// The image and the tables behind it, which follow one another.
class Blocks {
 public:
  Blocks(GzipFile& file, const HeaderItems& header)
      : file_(file), header_(header), offset_(length_of(header)) {}

  /// With as many bytes each as that word of NPIXELB says.
  Counts next(std::size_t count, std::size_t word, bool is_signed) {
    using enum PixelType;
    const std::int64_t size = header_.whole("NPIXELB", 1, 4, word);
    if (size == 3) header_.fail("NPIXELB", "1, 2 or 4");
    const PixelType narrow = size == 1 ? (is_signed ? int8 : uint8) : (is_signed ? int16 : uint16);
    return next(count, size == 4 ? int32 : narrow);
  }

  Counts next(std::size_t count, PixelType type) {
    last_bytes_ = count * bytes_of(type);
    const std::vector<std::byte> stored = file_.bytes_at(offset_, last_bytes_);
    offset_ += last_bytes_;
    Counts values(count);
    convert_pixels(stored.data(), {type, false}, {PixelType::int32, values.data(), count});
    return values;
  }

  std::string rest(std::size_t most) { return file_.text_at(offset_, most); }

  /// Tables fill whole lines of 16 bytes.
  void skip_padding() { offset_ += divide_up<std::size_t>(last_bytes_, 16) * 16 - last_bytes_; }

 private:
  GzipFile& file_;
  const HeaderItems& header_;
  std::uint64_t offset_;
  std::size_t last_bytes_ = 0;
};

[[noreturn]] void fail_tables(const std::string& name) {
  fail_input("{} is damaged: its table of overflows does not fit its pixels", name);
}

// Each entry is text: nine digits for the count, and seven for the pixel. FabIO writes the table
// but says that there is none, and then each pixel at the top of its type has an entry.
void add_overflows_86(Blocks& blocks, const HeaderItems& header, const std::string& name,
                      Counts& counts) {
  const auto pixels = static_cast<double>(counts.size());
  const std::int64_t listed = header.whole("NOVERFL", 0, pixels);
  const std::int64_t top = (std::int64_t{1} << 8 * header.whole("NPIXELB", 1, 4)) - 1;
  const auto entries =
      static_cast<std::size_t>(listed > 0 ? listed : std::ranges::count(counts, top));
  const std::string text = blocks.rest(16 * entries);
  if (listed == 0 && (text.size() < 16 * entries || !to_number(trimmed(text.substr(0, 9))))) return;
  if (text.size() < 16 * entries) fail_tables(name);
  for (std::size_t start = 0; start < text.size(); start += 16) {
    const double count = to_number(trimmed(text.substr(start, 9))).value_or(-1);
    const double pixel = to_number(trimmed(text.substr(start + 9, 7))).value_or(-1);
    if (count < 0 || count > 1e9 || pixel < 0 || pixel >= pixels) fail_tables(name);
    counts[static_cast<std::size_t>(pixel)] = static_cast<std::int32_t>(count);
  }
}

// Pixels of 255, and then of 65535, take the next value of a table. A baseline has been taken off
// all pixels, and those that it would have left at 0 or below are in a table too.
void add_overflows_100(Blocks& blocks, const HeaderItems& header, const std::string& name,
                       Counts& counts) {
  const auto entries = [&](std::size_t word) {
    return header.whole("NOVERFL", -1, static_cast<double>(counts.size()), word);
  };
  std::array<Counts, 3> tables;
  for (std::size_t i = 0; i < tables.size(); ++i) {
    if (entries(i) <= 0) continue;
    const auto count = static_cast<std::size_t>(entries(i));
    tables[i] = i == 0 ? blocks.next(count, 1, true)
                       : blocks.next(count, i == 1 ? PixelType::uint16 : PixelType::int32);
    blocks.skip_padding();
  }
  const std::int64_t baseline = entries(0) < 0 ? 0 : header.whole("NEXP", -1e9, 1e9, 2);
  std::array<std::size_t, 3> used{};
  const auto take = [&](std::size_t table, std::int32_t escape, std::int32_t& count) {
    if (count != escape || tables[table].empty()) return false;
    if (used[table] == tables[table].size()) fail_tables(name);
    count = tables[table][used[table]++];
    return true;
  };
  const std::int64_t size = header.whole("NPIXELB", 1, 4);
  for (std::int32_t& count : counts) {
    if (take(0, 0, count)) continue;
    if (size == 1) take(1, UINT8_MAX, count);
    if (size <= 2) take(2, UINT16_MAX, count);
    count = static_cast<std::int32_t>(std::min<std::int64_t>(count + baseline, INT32_MAX));
  }
}

void decode(GzipFile& file, const HeaderItems& header, const Frames::Description& about,
            const PixelBuffer& pixels) {
  Blocks blocks(file, header);
  Counts counts = blocks.next(pixels.count, 0, false);
  (header.number("FORMAT") == 86 ? add_overflows_86 : add_overflows_100)(blocks, header, about.name,
                                                                         counts);
  if (!is_scaled(header))
    return convert_pixels(std::as_bytes(std::span(counts)).data(), {about.type, false}, pixels);
  const auto [slope, offset] = scale_of(header);
  std::vector<double> values(counts.begin(), counts.end());
  for (double& value : values) value = slope * value + offset;
  convert_pixels(std::as_bytes(std::span(values)).data(), {PixelType::float64, false}, pixels);
}

std::uint64_t least_bytes(const HeaderItems& header, std::uint64_t pixels) {
  return length_of(header) + pixels * static_cast<std::uint64_t>(header.whole("NPIXELB", 1, 4));
}

}  // namespace

std::shared_ptr<Frames> open_bruker_frames(const fs::path& path) {
  return open_single_image(path, {read_header, describe, least_bytes, decode});
}

}  // namespace asterism::io
