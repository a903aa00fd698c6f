#include <algorithm>
#include <cmath>
#include <sstream>

#include "base/fail.hpp"
#include "io/codecs/gzip_file.hpp"
#include "io/core/text.hpp"
#include "io/diffraction/formats.hpp"
#include "io/diffraction/header_items.hpp"

namespace asterism::io {
namespace {

namespace fs = std::filesystem;

// Nothing if only blanks are left. Goes forward alone, which a compressed file needs.
std::optional<std::string> read_header_text(GzipFile& file, std::uint64_t offset) {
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
  fail_input("{} is damaged: expected an EDF header between braces at byte {}",
             file.path().string(), offset);
}

// Motors and counters are a list of names beside a list of values.
std::optional<std::string> find_value(const HeaderItems& header, std::string_view key) {
  if (auto value = header.find(key)) return value;
  for (const std::string list : {"counter", "motor"}) {
    std::istringstream names(lower_case(header.text(list + "_mne")));
    std::istringstream values(header.text(list + "_pos"));
    for (std::string name, value; names >> name && values >> value;) {
      if (name == lower_case(key) || list + '/' + name == lower_case(key)) return value;
    }
  }
  return std::nullopt;
}

// The format asks for metres, but beamlines also write Å, or name the unit.
std::optional<double> wavelength_of(const HeaderItems& header) {
  const double value = header.number("WaveLength").value_or(0);
  if (lower_case(header.text("WaveLength")).ends_with("nm")) return as_wavelength(1e-9 * value);
  return as_wavelength(value < 1e-7 ? value : 1e-10 * value);
}

// In the ESRF's SAXS programs, a Dummy whose range takes in 0 means that there is none.
FrameNotes notes_of(const HeaderItems& header) {
  FrameNotes notes{.wavelength = wavelength_of(header)};
  const double dummy = header.number("Dummy").value_or(0);
  const double reach = std::abs(header.number("DDummy").value_or(0));
  if (std::abs(dummy) > reach) notes.dummy = {dummy - reach, dummy + reach};
  return notes;
}

PixelType type_of(const HeaderItems& header, std::uint64_t bytes_per_pixel) {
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
  header.fail("DataType", "a type such as UnsignedShort or FloatValue");
}

// The images below one header, and the bytes that they and their padding take.
std::pair<ImageLayout, std::uint64_t> layout_of(const HeaderItems& header) {
  constexpr double most_bytes = 1e15;
  ImageLayout layout;
  const auto side = [&](std::string_view key) {
    return header.find(key) ? static_cast<int>(header.whole(key, 1, longest_side)) : 1;
  };
  layout.width = static_cast<int>(header.whole("Dim_1", 1, longest_side));
  layout.height = side("Dim_2");
  layout.count = side("Dim_3");
  const std::string compression = lower_case(header.text("Compression", "none"));
  if (!compression.starts_with("no") && compression != "uncompressed")
    header.fail("Compression", "None; a whole file may be compressed with gzip or bzip2");
  const std::string order = lower_case(header.text("ByteOrder", "LowByteFirst"));
  layout.big_endian = order.starts_with("high");
  if (!layout.big_endian && !order.starts_with("low"))
    header.fail("ByteOrder", "LowByteFirst or HighByteFirst");

  const char* size_key = header.find("Size") ? "Size" : "EDF_BinarySize";
  const auto size =
      static_cast<std::uint64_t>(header.find(size_key) ? header.whole(size_key, 0, most_bytes) : 0);
  const std::uint64_t pixels = layout.pixels() * static_cast<std::size_t>(layout.count);
  layout.type = type_of(header, size / pixels);
  const std::uint64_t needed = pixels * bytes_of(layout.type);
  if (size != 0 && size < needed) header.fail(size_key, fmt::format("{} for its pixels", needed));
  return {layout, std::max(size, needed)};
}

struct Image {
  std::uint64_t header;
  std::uint64_t pixels;
  bool big_endian;
};

class EdfFrames final : public Frames {
 public:
  EdfFrames(Description description, std::vector<Image> images)
      : Frames(std::move(description)), images_(std::move(images)) {}

  void read(int frame, int first_row, const PixelBuffer& pixels) const override {
    const Image& image = images_[static_cast<std::size_t>(frame)];
    read_pixels(GzipFile(about.files.front()),
                image.pixels + pixels_in(first_row) * bytes_of(about.type),
                {about.type, image.big_endian}, pixels);
  }

  [[nodiscard]] std::optional<std::string> header_value(int frame,
                                                        std::string_view key) const override {
    GzipFile file(about.files.front());
    const std::uint64_t offset = images_[static_cast<std::size_t>(frame)].header;
    return find_value({file.path(), read_header_text(file, offset).value_or("")}, key);
  }

 private:
  std::vector<Image> images_;
};

}  // namespace

std::shared_ptr<Frames> open_edf_frames(const fs::path& path) {
  GzipFile file(path);
  ImageLayout first;
  std::vector<Image> images;
  Frames::Description about{.name = path, .files = {path}, .holds_files = false};
  FrameNotes general;
  std::uint64_t offset = 0;
  while (const std::optional<std::string> text = read_header_text(file, offset)) {
    const HeaderItems header(path, *text);
    const std::uint64_t start = std::exchange(offset, offset + text->size());
    FrameNotes notes = notes_of(header);
    // A general header has no image, and gives the defaults of those that follow.
    if (header.text("Dim_1").empty() && !header.text("EDF_DataFormatVersion").empty()) {
      general = notes;
      continue;
    }
    if (!header.find("Dummy")) notes.dummy = general.dummy;
    if (!header.find("WaveLength")) notes.wavelength = general.wavelength;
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
    for (std::uint64_t i = 0; i < static_cast<std::uint64_t>(layout.count); ++i) {
      images.push_back({start, layout.offset_of(i), layout.big_endian});
      about.add_frame(layout.type, notes);
    }
  }
  about.width = first.width;
  about.height = first.height;
  about.count = static_cast<int>(images.size());
  about.type = first.type;
  for (Origin& origin : about.origins) origin.frames_in_input = about.count;
  return std::make_shared<EdfFrames>(std::move(about), std::move(images));
}

}  // namespace asterism::io
