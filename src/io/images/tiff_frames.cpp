#include "io/images/tiff.hpp"

#include <tiffio.h>

#include <algorithm>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <optional>

#include "base/fail.hpp"
#include "base/files/input_record.hpp"
#include "io/codecs/gzip_file.hpp"
#include "io/core/reopened.hpp"
#include "io/core/text.hpp"
#include "io/diffraction/header_items.hpp"

namespace asterism::io {
namespace {

namespace fs = std::filesystem;

/// The contents of a compressed file, in which libtiff can then go to and fro. Null for a plain
/// one.
using Unpacked = std::shared_ptr<const std::string>;

Unpacked unpack(const fs::path& path) {
  constexpr std::size_t most_bytes = std::size_t{1} << 32U;
  if (!is_compressed_name(path)) return nullptr;
  auto contents = std::make_shared<const std::string>(GzipFile(path).text_at(0, most_bytes));
  if (contents->size() == most_bytes)
    fail_input("{} holds 4 GiB or more; unpack it first", path.string());
  return contents;
}

/// An open TIFF file that keeps libtiff's complaints for its own messages.
class Tiff {
 public:
  Tiff(const fs::path& path, Unpacked contents) : path_(path), contents_(std::move(contents)) {
    InputRecord::note(path);
    TIFFOpenOptions* options = TIFFOpenOptionsAlloc();
    TIFFOpenOptionsSetErrorHandlerExtR(options, keep, &complaint_);
    TIFFOpenOptionsSetWarningHandlerExtR(options, keep, nullptr);
    // Not mapped, because a file that shrinks would then end the process.
    tiff_.reset(contents_ ? open_contents(options) : TIFFOpenExt(path.c_str(), "rm", options));
    TIFFOpenOptionsFree(options);
    check(tiff_ != nullptr);
  }

  [[nodiscard]] bool is_unpacked() const { return contents_ != nullptr; }
  [[nodiscard]] std::uint64_t size() const {
    return contents_ ? contents_->size() : fs::file_size(path_);
  }

  [[nodiscard]] bool is_tiled() const { return TIFFIsTiled(get()) != 0; }
  [[nodiscard]] TIFF* get() const { return tiff_.get(); }

  void check(bool succeeded) const {
    if (!succeeded) fail_input("cannot read {} as TIFF: {}", path_.string(), complaint_);
  }

  void go_to(std::uint64_t directory) const {
    if (TIFFCurrentDirOffset(get()) != directory) check(TIFFSetSubDirectory(get(), directory) != 0);
  }

  /// False after the last page.
  bool next_page() {
    complaint_.clear();
    if (TIFFLastDirectory(get()) != 0) return false;
    check(TIFFReadDirectory(get()) != 0);
    return true;
  }

  template <class T>
  [[nodiscard]] T field(std::uint32_t tag) const {
    T value{};
    TIFFGetFieldDefaulted(get(), tag, &value);
    return value;
  }

  [[nodiscard]] std::string description() const {
    const char* text = nullptr;
    TIFFGetField(get(), TIFFTAG_IMAGEDESCRIPTION, &text);
    return text != nullptr ? text : "";
  }

 private:
  TIFF* open_contents(TIFFOpenOptions* options) {
    const auto read = [](thandle_t handle, void* bytes, tmsize_t most) -> tmsize_t {
      Tiff& self = *static_cast<Tiff*>(handle);
      const std::size_t count =
          self.contents_->copy(static_cast<char*>(bytes), static_cast<std::size_t>(most),
                               std::min<std::size_t>(self.position_, self.size()));
      self.position_ += count;
      return static_cast<tmsize_t>(count);
    };
    const auto seek = [](thandle_t handle, toff_t offset, int whence) -> toff_t {
      Tiff& self = *static_cast<Tiff*>(handle);
      if (whence != SEEK_CUR) self.position_ = whence == SEEK_END ? self.size() : 0;
      return self.position_ += offset;
    };
    return TIFFClientOpenExt(
        path_.c_str(), "rm", this, read, [](thandle_t, void*, tmsize_t) -> tmsize_t { return -1; },
        seek, [](thandle_t) { return 0; },
        [](thandle_t handle) -> toff_t { return static_cast<Tiff*>(handle)->size(); }, nullptr,
        nullptr, options);
  }

  static int keep(TIFF* /*tiff*/, void* complaint, const char* /*module*/, const char* format,
                  va_list arguments) {
    char text[256];
    std::vsnprintf(text, sizeof text, format, arguments);
    if (complaint != nullptr) *static_cast<std::string*>(complaint) = text;
    return 1;
  }

  const fs::path& path_;
  Unpacked contents_;
  toff_t position_ = 0;
  std::string complaint_;
  std::unique_ptr<TIFF, void (*)(TIFF*)> tiff_{nullptr, TIFFClose};
};

struct Page {
  std::size_t file;
  std::uint64_t directory;
  /// Where the pixels start, if they are uncompressed and in one piece.
  std::optional<std::uint64_t> plain;
  bool big_endian;
};

struct Shape {
  std::uint32_t width;
  std::uint32_t height;
  PixelType type;
  /// Eight pixels to a byte, as masks are saved. They are read as uint8.
  bool is_packed;

  [[nodiscard]] std::uint64_t row_bytes() const { return width * bytes_of(type); }
  bool operator==(const Shape&) const = default;
};

Shape shape_of(const Tiff& tiff, const fs::path& path) {
  using enum PixelType;
  const auto bits = tiff.field<std::uint16_t>(TIFFTAG_BITSPERSAMPLE);
  const auto format = tiff.field<std::uint16_t>(TIFFTAG_SAMPLEFORMAT);
  const auto samples = tiff.field<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL);
  std::vector types = {uint8, uint16, uint32, uint64};
  if (format == SAMPLEFORMAT_INT) types = {int8, int16, int32, int64};
  if (format == SAMPLEFORMAT_IEEEFP) types = {float16, float32, float64};
  for (const PixelType type : types) {
    if (samples == 1 && format <= SAMPLEFORMAT_VOID &&
        bytes_of(type) * 8 == (bits == 1 ? 8 : bits)) {
      return {tiff.field<std::uint32_t>(TIFFTAG_IMAGEWIDTH),
              tiff.field<std::uint32_t>(TIFFTAG_IMAGELENGTH), type, bits == 1};
    }
  }
  fail_input(
      "{} has {} samples of {} bits in each pixel; expected one integer of 1, 8, 16, 32 or 64 "
      "bits, or one float",
      path.string(), samples, bits);
}

std::uint32_t chunk_height(const Tiff& tiff, const Shape& shape) {
  const auto rows =
      tiff.field<std::uint32_t>(tiff.is_tiled() ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP);
  return std::max(1U, std::min(rows, shape.height));
}

std::optional<std::uint64_t> plain_offset(const Tiff& tiff, const Shape& shape) {
  if (shape.is_packed || tiff.is_tiled() ||
      tiff.field<std::uint16_t>(TIFFTAG_COMPRESSION) != COMPRESSION_NONE)
    return std::nullopt;
  const std::uint64_t first = TIFFGetStrileOffset(tiff.get(), 0);
  const std::uint64_t strip_bytes = chunk_height(tiff, shape) * shape.row_bytes();
  for (std::uint32_t strip = 1; strip < TIFFNumberOfStrips(tiff.get()); ++strip) {
    if (TIFFGetStrileOffset(tiff.get(), strip) != first + strip * strip_bytes) return std::nullopt;
  }
  return first;
}

// Above 4 GB, ImageJ writes one directory and lets the other pages follow its pixels.
std::uint64_t imagej_pages(const Tiff& tiff) {
  const std::string text = tiff.description();
  const char* images =
      text.starts_with("ImageJ=") ? std::strstr(text.c_str(), "\nimages=") : nullptr;
  return images != nullptr ? std::clamp(std::strtoull(images + 8, nullptr, 10), 1ULL, 1ULL << 24U)
                           : 1;
}

// Beyond what any codec makes of a blank page.
constexpr double best_compression = 0x1p20;

// Tiles may be wider than their page.
double decoded_bytes(const Tiff& tiff, const Shape& shape) {
  const std::uint32_t width = std::max(shape.width, tiff.field<std::uint32_t>(TIFFTAG_TILEWIDTH));
  return 1.0 * width * shape.height * static_cast<double>(bytes_of(shape.type));
}

struct Index {
  std::vector<Page> pages;
  Shape shape{};
  std::uint32_t rows_per_chunk = 1;
  FrameNotes notes{};

  void add_page(const Tiff& tiff, const std::vector<fs::path>& files, std::size_t file,
                bool is_alone) {
    const std::string name = files[file];
    const Shape found = shape_of(tiff, name);
    if (pages.empty()) {
      shape = found;
      notes = notes_of_pilatus_header(parse_pilatus_header(name, tiff.description()), shape.type);
    }
    if (found != shape) {
      fail_input(
          "{} has a page of {} x {} with {} bits; expected {} x {} with {} bits of the same type, "
          "like the first of {}",
          name, found.width, found.height, 8 * bytes_of(found.type), shape.width, shape.height,
          8 * bytes_of(shape.type), files[0].string());
    }
    Page page{file, TIFFCurrentDirOffset(tiff.get()), plain_offset(tiff, shape),
              TIFFIsBigEndian(tiff.get()) != 0};
    const std::uint64_t count = is_alone && page.plain ? imagej_pages(tiff) : 1;
    const std::uint32_t last =
        (tiff.is_tiled() ? TIFFNumberOfTiles : TIFFNumberOfStrips)(tiff.get()) - 1;
    const std::uint64_t end = page.plain ? *page.plain + count * shape.height * shape.row_bytes()
                                         : TIFFGetStrileOffset(tiff.get(), last) +
                                               TIFFGetStrileByteCount(tiff.get(), last);
    const std::uint64_t size = tiff.size();
    if (size < end)
      fail_input("{} is truncated: it has {} bytes, and its pages need {}", name, size, end);
    if (!page.plain && decoded_bytes(tiff, shape) > best_compression * static_cast<double>(size)) {
      fail_input("{} is damaged: {} bytes cannot hold a page of {} x {}", name, size, shape.width,
                 shape.height);
    }
    if (!page.plain) rows_per_chunk = std::max(rows_per_chunk, chunk_height(tiff, shape));
    if (tiff.is_unpacked()) rows_per_chunk = shape.height;
    for (std::uint64_t i = 0; i < count; ++i) {
      pages.push_back(page);
      if (page.plain) *page.plain += shape.height * shape.row_bytes();
    }
  }
};

// In place, so from the end. Each row starts with a byte of its own.
void unpack_bits(std::span<std::byte> pixels, std::size_t width) {
  for (std::size_t i = pixels.size(); i-- > 0;) {
    const std::size_t column = i % width;
    pixels[i] =
        pixels[i / width * ((width + 7) / 8) + column / 8] >> (7 - column % 8) & std::byte{1};
  }
}

class TiffFrames final : public Frames {
 public:
  TiffFrames(std::string name, const std::vector<fs::path>& files, Index index)
      : Frames(Description{std::move(name),
                           static_cast<int>(index.shape.width),
                           static_cast<int>(index.shape.height),
                           static_cast<int>(index.pages.size()),
                           index.shape.type,
                           static_cast<int>(index.rows_per_chunk),
                           files,
                           {},
                           false}
                   .with_notes(index.notes)),
        index_(std::move(index)) {}

  // Each read opens its file, because there may be more files than descriptors.
  void read(int frame, int first_row, const PixelBuffer& pixels) const override {
    const Page& page = index_.pages[static_cast<std::size_t>(frame)];
    const auto first = static_cast<std::uint32_t>(first_row);
    const Unpacked contents = contents_of(page);
    if (!page.plain) return decode(page, contents, first, pixels);
    const std::uint64_t offset = *page.plain + first * index_.shape.row_bytes();
    const PixelFormat format{about.type, page.big_endian};
    if (!contents) return read_pixels(InputFile(about.files[page.file]), offset, format, pixels);
    if (contents->size() < offset + pixels.count * bytes_of(about.type))
      fail_run("{} shrank while it was being read", about.files[page.file].string());
    convert_pixels(&std::as_bytes(std::span(*contents))[offset], format, pixels);
  }

  [[nodiscard]] std::optional<std::string> header_value(int frame,
                                                        std::string_view key) const override {
    const Page& page = index_.pages[static_cast<std::size_t>(frame)];
    const Tiff tiff(about.files[page.file], contents_of(page));
    tiff.go_to(page.directory);
    return parse_pilatus_header(about.files[page.file], tiff.description()).find(key);
  }

 private:
  // The pages of one compressed file share its contents.
  [[nodiscard]] Unpacked contents_of(const Page& page) const {
    const fs::path& path = about.files[page.file];
    if (about.files.size() > 1 || about.count == 1 || !is_compressed_name(path))
      return unpack(path);
    const std::lock_guard lock(unpacking_);
    return contents_.get();
  }

  void decode(const Page& page, const Unpacked& contents, std::uint32_t first,
              const PixelBuffer& pixels) const {
    const Shape& shape = index_.shape;
    const Tiff tiff(about.files[page.file], contents);
    tiff.go_to(page.directory);
    const bool tiled = tiff.is_tiled();
    const std::uint32_t height = chunk_height(tiff, shape);
    const std::uint32_t width = tiled ? tiff.field<std::uint32_t>(TIFFTAG_TILEWIDTH) : shape.width;
    const auto end = static_cast<std::uint32_t>(first + pixels.count / shape.width);
    std::vector<std::byte> chunk(std::size_t{width} * height * bytes_of(shape.type));
    const auto size = static_cast<tmsize_t>(chunk.size());

    for (std::uint32_t top = first / height * height; top < end; top += height) {
      for (std::uint32_t left = 0; left < shape.width; left += width) {
        tiff.check(
            (tiled ? TIFFReadEncodedTile(tiff.get(), TIFFComputeTile(tiff.get(), left, top, 0, 0),
                                         chunk.data(), size)
                   : TIFFReadEncodedStrip(tiff.get(), top / height, chunk.data(), size)) > 0);
        if (shape.is_packed) unpack_bits(chunk, width);
        for (std::size_t row = std::max(top, first); row < std::min(top + height, end); ++row) {
          convert_pixels(
              &chunk[(row - top) * width * bytes_of(shape.type)], {shape.type, false},
              pixels.part((row - first) * shape.width + left, std::min(width, shape.width - left)));
        }
      }
    }
  }

  Index index_;
  mutable std::mutex unpacking_;
  Reopened<std::string, 4> contents_{[this] { return unpack(about.files.front()); }};
};

}  // namespace

std::shared_ptr<Frames> open_tiff_frames(std::string name, const std::vector<fs::path>& files) {
  Index index;
  for (std::size_t file = 0; file < files.size(); ++file) {
    Tiff tiff(files[file], unpack(files[file]));
    index.add_page(tiff, files, file, TIFFLastDirectory(tiff.get()) != 0);
    while (tiff.next_page()) {
      if ((tiff.field<std::uint32_t>(TIFFTAG_SUBFILETYPE) & FILETYPE_REDUCEDIMAGE) == 0)
        index.add_page(tiff, files, file, false);
    }
  }
  return std::make_shared<TiffFrames>(std::move(name), files, std::move(index));
}

bool is_tiff_name(const fs::path& path) {
  const std::string extension = extension_of(path);
  return extension == "tif" || extension == "tiff" || extension == "btf";
}

std::string read_tiff_description(const fs::path& path) {
  return Tiff(path, nullptr).description();
}

}  // namespace asterism::io
