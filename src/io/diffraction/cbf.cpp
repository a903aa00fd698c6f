#include <cmath>
#include <limits>
#include <map>

#include "base/fail.hpp"
#include "io/codecs/gzip_file.hpp"
#include "io/core/byte_order.hpp"
#include "io/core/text.hpp"
#include "io/diffraction/formats.hpp"
#include "io/diffraction/header_items.hpp"

namespace asterism::io {
namespace {

namespace fs = std::filesystem;

// In lower case, up to the first byte of the data.
std::string read_header(GzipFile& file) {
  constexpr std::string_view marker = "\x0c\x1a\x04\xd5";
  constexpr std::size_t longest = std::size_t{1} << 20U;
  std::string text;
  for (std::size_t size = 4096; size <= longest; size *= 2) {
    text += file.text_at(text.size(), size - text.size());
    const std::size_t found = text.find(marker);
    if (found != std::string::npos) return lower_case(text.substr(0, found + marker.size()));
    if (text.size() < size) break;
  }
  fail_input("{} is a CBF file without binary data", file.path().string());
}

// The rest of the last line that starts with this.
std::optional<std::string> after(std::string_view header, const std::string& start) {
  const std::size_t found = header.rfind('\n' + lower_case(start));
  if (found == std::string_view::npos) return std::nullopt;
  header.remove_prefix(found + 1 + start.size());
  return std::string(trimmed(header.substr(0, header.find('\n'))));
}

std::size_t read_count(const std::string& header, const std::string& key, double most,
                       const fs::path& path) {
  const std::string value = after(header, key + ':').value_or("");
  const double number = to_number(value).value_or(0);
  if (number < 1 || number > most || number != std::floor(number)) {
    fail_input("{}: {} is '{:.40}'; expected a whole number from 1 to {}", path.string(), key,
               value, most);
  }
  return static_cast<std::size_t>(number);
}

PixelType read_type(const std::string& header, const fs::path& path) {
  using enum PixelType;
  const std::map<std::string, PixelType> types = {
      {"signed 8-bit integer", int8},   {"unsigned 8-bit integer", uint8},
      {"signed 16-bit integer", int16}, {"unsigned 16-bit integer", uint16},
      {"signed 32-bit integer", int32}, {"unsigned 32-bit integer", uint32}};
  std::string name = after(header, "X-Binary-Element-Type:").value_or("signed 32-bit integer");
  std::erase(name, '"');
  if (!types.contains(name)) {
    fail_input("{}: X-Binary-Element-Type is '{:.40}'; expected integers of 8, 16 or 32 bits",
               path.string(), name);
  }
  return types.at(name);
}

// Each difference is a byte, unless its least value escapes to the next wider type.
class Differences {
 public:
  explicit Differences(std::span<const std::byte> bytes) : rest_(bytes) {}

  template <class Narrow, class... Wider>
  std::int64_t next() {
    if (rest_.size() < sizeof(Narrow)) {
      ran_out = true;
      return 0;
    }
    const auto value = load<Narrow>(rest_.data());
    rest_ = rest_.subspan(sizeof(Narrow));
    if constexpr (sizeof...(Wider) > 0) {
      if (value == std::numeric_limits<Narrow>::min()) [[unlikely]]
        return next<Wider...>();
    }
    return value;
  }

  bool ran_out = false;

 private:
  std::span<const std::byte> rest_;
};

template <class T>
bool decode(std::span<const std::byte> bytes, std::span<T> pixels) {
  Differences differences(bytes);
  std::uint64_t value = 0;
  for (T& pixel : pixels) {
    value += static_cast<std::uint64_t>(
        differences.next<std::int8_t, std::int16_t, std::int32_t, std::int64_t>());
    pixel = static_cast<T>(value);
  }
  return !differences.ran_out;
}

class CbfFrames final : public Frames {
 public:
  CbfFrames(Description description, std::uint64_t offset, std::size_t bytes)
      : Frames(std::move(description)), offset_(offset), bytes_(bytes) {}

  void read(int frame, int first_row, const PixelBuffer& pixels) const override {
    const std::vector<std::byte> stored = GzipFile(about.files.front()).bytes_at(offset_, bytes_);
    const std::size_t skipped = pixels_in(first_row);
    const bool in_place = skipped == 0 && pixels.type == about.type;
    with_exact_type(about.type, [&]<class T>(T) {
      std::vector<T> room(in_place ? 0 : skipped + pixels.count);
      const std::span values(in_place ? static_cast<T*>(pixels.data) : room.data(),
                             skipped + pixels.count);
      if (!decode(stored, values)) fail_damaged(frame);
      if (!in_place)
        convert_pixels(std::as_bytes(values.subspan(skipped)).data(), {about.type, false}, pixels);
    });
  }

  [[nodiscard]] std::optional<std::string> header_value(int /*frame*/,
                                                        std::string_view key) const override {
    GzipFile file(about.files.front());
    return parse_pilatus_header(file.path(), read_header(file)).find(key);
  }

 private:
  std::uint64_t offset_;
  std::size_t bytes_;
};

}  // namespace

std::shared_ptr<Frames> open_cbf_frames(const fs::path& path) {
  GzipFile file(path);
  const std::string header = read_header(file);
  if (header.find("x-cbf_byte_offset") == std::string::npos)
    fail_input("{} has a compression other than x-CBF_BYTE_OFFSET", path.string());
  const std::size_t width =
      read_count(header, "X-Binary-Size-Fastest-Dimension", longest_side, path);
  const std::size_t height =
      read_count(header, "X-Binary-Size-Second-Dimension", longest_side, path);
  constexpr double longest_difference = 1 + 2 + 4 + 8;
  const std::size_t bytes = read_count(
      header, "X-Binary-Size", longest_difference * static_cast<double>(width * height), path);
  if (bytes < width * height)
    fail_input("{} is damaged: {} bytes cannot hold {} x {} pixels", path.string(), bytes, width,
               height);
  file.require_length(header.size() + bytes);
  const PixelType type = read_type(header, path);
  const FrameNotes notes = notes_of_pilatus_header(parse_pilatus_header(path, header), type);
  const auto rows = static_cast<int>(height);
  Frames::Description about{path, static_cast<int>(width), rows, 1, type, rows, {path}, {}, false};
  return std::make_shared<CbfFrames>(std::move(about).with_notes(notes), header.size(), bytes);
}

}  // namespace asterism::io
