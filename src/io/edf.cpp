#include "io/edf.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <sstream>

#include "io/gzip_file.hpp"
#include "io/text.hpp"
#include "runtime/fail.hpp"

namespace asterism::io {
namespace {

namespace fs = std::filesystem;

// Nothing if only blanks are left. Goes forward alone, which a compressed file needs.
std::optional<std::string> read_header_text(GzipFile& file, const fs::path& path,
                                            std::uint64_t offset) {
  constexpr std::size_t step = 512;
  constexpr std::size_t longest = std::size_t{1} << 20U;
  std::string text;
  for (std::string more; text.size() < longest;) {
    more = file.text_at(offset + text.size(), step);
    const std::size_t searched = text.size() - std::min<std::size_t>(text.size(), 2);
    text += more;
    if (trimmed(text).empty() && more.empty()) return std::nullopt;
    if (more.empty() || !(trimmed(text).empty() || trimmed(text).starts_with('{'))) break;
    const std::size_t end = std::min(text.find("}\n", searched), text.find("}\r\n", searched));
    if (end != std::string::npos) return text.substr(0, text.find('\n', end) + 1);
  }
  fail_input("{} is damaged: expected an EDF header between braces at byte {}", path.string(),
             offset);
}

class Header {
 public:
  Header(const std::string& text, const fs::path& path) : path_(path) {
    for (std::size_t start = text.find('{') + 1; start < text.size();) {
      const std::size_t end = std::min(text.find_first_of(";\n", start), text.size());
      const std::string_view item = std::string_view(text).substr(start, end - start);
      if (const std::size_t equals = item.find('='); equals != std::string_view::npos)
        items_[lower_case(trimmed(item.substr(0, equals)))] = trimmed(item.substr(equals + 1));
      start = end + 1;
    }
  }

  [[nodiscard]] std::string text(std::string_view key, const std::string& otherwise = "") const {
    const auto found = items_.find(lower_case(key));
    return found != items_.end() ? found->second : otherwise;
  }

  [[nodiscard]] std::uint64_t count(std::string_view key, const std::string& otherwise,
                                    double least, double most) const {
    const std::string value = text(key, otherwise);
    const double number = to_number(value).value_or(-1);
    if (number < least || number > most || number != std::floor(number))
      fail(key, value, fmt::format("a whole number from {} to {}", least, most));
    return static_cast<std::uint64_t>(number);
  }

  /// Motors and counters are a list of names beside a list of values.
  [[nodiscard]] std::optional<std::string> find(std::string_view key) const {
    if (items_.contains(lower_case(key))) return text(key);
    for (const std::string list : {"counter", "motor"}) {
      std::istringstream names(lower_case(text(list + "_mne")));
      std::istringstream values(text(list + "_pos"));
      for (std::string name, value; names >> name && values >> value;) {
        if (name == lower_case(key) || list + '/' + name == lower_case(key)) return value;
      }
    }
    return std::nullopt;
  }

  [[noreturn]] void fail(std::string_view key, std::string_view found,
                         std::string_view expected) const {
    fail_input("{}: {} is '{:.40}'; expected {}", path_.string(), key, found, expected);
  }

 private:
  const fs::path& path_;
  std::map<std::string, std::string> items_;
};

PixelType type_of(const Header& header, std::uint64_t bytes_per_pixel) {
  using enum PixelType;
  // Some writers mean C's long, whatever its size.
  const bool is_wide = bytes_per_pixel == 8;
  const std::initializer_list<std::pair<PixelType, std::string_view>> names = {
      {int8, " signedbyte signed8 "},
      {uint8, " unsignedbyte unsigned8 "},
      {int16, " signedshort signed16 "},
      {uint16, " unsignedshort unsigned16 unsignedshortinteger "},
      {int32, " signedinteger signed32 "},
      {uint32, " unsignedinteger unsigned32 "},
      {is_wide ? int64 : int32, " signedlong "},
      {is_wide ? uint64 : uint32, " unsignedlong "},
      {int64, " signed64 "},
      {uint64, " unsigned64 "},
      {float32, " floatvalue float float32 floatieee32 "},
      {float64, " doublevalue double floatieee64 doubleieee64 "}};
  const std::string name = header.text("DataType");
  for (const auto& [type, spellings] : names) {
    if (spellings.find(' ' + lower_case(name) + ' ') != std::string_view::npos) return type;
  }
  header.fail("DataType", name, "a type such as UnsignedShort or FloatValue");
}

// The images below one header, and the bytes that they and their padding take.
std::pair<ImageLayout, std::uint64_t> layout_of(const Header& header) {
  constexpr double most_bytes = 1e15;
  ImageLayout layout;
  layout.width = static_cast<int>(header.count("Dim_1", "", 1, longest_side));
  layout.height = static_cast<int>(header.count("Dim_2", "1", 1, longest_side));
  layout.count = static_cast<int>(header.count("Dim_3", "1", 1, longest_side));
  const std::string compression = lower_case(header.text("Compression", "none"));
  if (!compression.starts_with("no") && compression != "uncompressed")
    header.fail("Compression", compression, "None; a whole file may be compressed with gzip");
  const std::string order = lower_case(header.text("ByteOrder", "LowByteFirst"));
  layout.big_endian = order.starts_with("high");
  if (!layout.big_endian && !order.starts_with("low"))
    header.fail("ByteOrder", order, "LowByteFirst or HighByteFirst");

  const std::uint64_t size =
      header.count("Size", header.text("EDF_BinarySize", "0"), 0, most_bytes);
  const std::uint64_t pixels = layout.pixels() * static_cast<std::size_t>(layout.count);
  layout.type = type_of(header, size / pixels);
  const std::uint64_t needed = pixels * bytes_of(layout.type);
  if (size != 0 && size < needed)
    header.fail("Size", std::to_string(size), fmt::format("{} for its pixels", needed));
  return {layout, std::max(size, needed)};
}

struct Image {
  std::uint64_t header;
  std::uint64_t pixels;
  bool big_endian;
};

class EdfFrames final : public Frames {
 public:
  EdfFrames(const fs::path& path, const ImageLayout& first, std::vector<Image> images)
      : Frames({path,
                first.width,
                first.height,
                static_cast<int>(images.size()),
                first.type,
                1,
                {path},
                {},
                false}),
        images_(std::move(images)) {}

  void read(int frame, int first_row, const PixelBuffer& pixels) const override {
    const Image& image = images_[static_cast<std::size_t>(frame)];
    const std::size_t size = bytes_of(about.type);
    const std::uint64_t offset = image.pixels + static_cast<std::size_t>(first_row) *
                                                    static_cast<std::size_t>(about.width) * size;
    GzipFile file(about.files.front());
    if (pixels.type == about.type && !image.big_endian) return file.read_at(offset, pixels.bytes());
    std::vector<std::byte> stored(pixels.count * size);
    file.read_at(offset, stored);
    convert_pixels(stored.data(), {about.type, image.big_endian}, pixels);
  }

  [[nodiscard]] std::optional<std::string> header_value(int frame,
                                                        std::string_view key) const override {
    const fs::path& path = about.files.front();
    GzipFile file(path);
    const std::uint64_t offset = images_[static_cast<std::size_t>(frame)].header;
    return Header(read_header_text(file, path, offset).value_or(""), path).find(key);
  }

 private:
  std::vector<Image> images_;
};

}  // namespace

std::shared_ptr<Frames> open_edf_frames(const fs::path& path) {
  GzipFile file(path);
  ImageLayout first;
  std::vector<Image> images;
  std::uint64_t offset = 0;
  while (const std::optional<std::string> text = read_header_text(file, path, offset)) {
    const Header header(*text, path);
    const std::uint64_t start = std::exchange(offset, offset + text->size());
    if (header.text("Dim_1").empty() && !header.text("EDF_DataFormatVersion").empty()) continue;
    // The SAXS programs of the ESRF keep an image's variance behind it.
    const bool is_variance = header.text("EDF_DataBlockID").ends_with(".Error");
    auto [layout, bytes] = layout_of(header);
    layout.first_offset = offset;
    file.require_length(layout.offset_of(static_cast<std::uint64_t>(layout.count)));
    offset += bytes;
    if (is_variance) continue;
    if (images.empty()) first = layout;
    if (layout.width != first.width || layout.height != first.height || layout.type != first.type) {
      fail_input("image {} of {} is {} x {}; expected {} x {} and the type of the first",
                 images.size(), path.string(), layout.width, layout.height, first.width,
                 first.height);
    }
    for (std::uint64_t i = 0; i < static_cast<std::uint64_t>(layout.count); ++i)
      images.push_back({start, layout.offset_of(i), layout.big_endian});
  }
  return std::make_shared<EdfFrames>(path, first, std::move(images));
}

}  // namespace asterism::io
