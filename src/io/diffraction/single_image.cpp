#include "io/diffraction/single_image.hpp"

#include <cstring>

#include "base/fail.hpp"

namespace asterism::io {
namespace {

class SingleImage final : public Frames {
 public:
  SingleImage(Description description, const SingleImageFormat& format)
      : Frames(std::move(description)), format_(format) {}

  void read(int frame, int first_row, const PixelBuffer& wanted) const override {
    GzipFile file(about.files.front());
    const HeaderItems header = format_.read_header(file);
    const Description now = format_.describe(header);
    if (now.width != about.width || now.height != about.height || now.type != about.type)
      fail_run("{} changed while it was being read", name_of(frame));
    if (wanted.count == pixels()) return format_.decode(file, header, about, wanted);
    std::vector<std::byte> room(pixels() * bytes_of(wanted.type));
    const PixelBuffer all{wanted.type, room.data(), pixels()};
    format_.decode(file, header, about, all);
    std::memcpy(wanted.data, all.part(pixels_in(first_row), wanted.count).data,
                wanted.bytes().size());
  }

  [[nodiscard]] std::optional<std::string> header_value(int /*frame*/,
                                                        std::string_view key) const override {
    GzipFile file(about.files.front());
    return format_.read_header(file).find(key);
  }

 private:
  SingleImageFormat format_;
};

}  // namespace

std::shared_ptr<Frames> open_single_image(const std::filesystem::path& path,
                                          const SingleImageFormat& format) {
  GzipFile file(path);
  const HeaderItems header = format.read_header(file);
  auto image = std::make_shared<SingleImage>(format.describe(header), format);
  file.require_length(format.least_bytes(header, image->pixels()));
  return image;
}

Frames::Description describe_single_image(const std::filesystem::path& path, std::int64_t width,
                                          std::int64_t height, PixelType type,
                                          const FrameNotes& notes) {
  if (static_cast<std::size_t>(width * height) > most_pixels)
    fail_input("{} has {} x {} pixels; the most is {}", path.string(), height, width, most_pixels);
  const auto rows = static_cast<int>(height);
  return Frames::Description{path, static_cast<int>(width), rows, 1, type, rows, {path}, {}, false}
      .with_notes(notes);
}

}  // namespace asterism::io
