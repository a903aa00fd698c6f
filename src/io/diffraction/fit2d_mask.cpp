#include "base/host_device.hpp"
#include "io/codecs/gzip_file.hpp"
#include "io/core/byte_order.hpp"
#include "io/diffraction/formats.hpp"

namespace asterism::io {
namespace {

constexpr std::size_t header_bytes = 1024;

class Fit2dMask final : public Frames {
 public:
  Fit2dMask(const std::filesystem::path& path, int width, int height)
      : Frames({path, width, height, 1, PixelType::uint8, 1, {path}, {}, false}) {
    GzipFile(path).require_length(offset_of(height));
  }

  void read(int /*frame*/, int first_row, const PixelBuffer& pixels) const override {
    const auto width = static_cast<std::size_t>(about.width);
    const std::vector<std::byte> bits =
        GzipFile(about.files.front())
            .bytes_at(offset_of(first_row), pixels.count / width * row_bytes());
    std::vector<std::byte> values(pixels.count);
    for (std::size_t i = 0; i < values.size(); ++i)
      values[i] = bits[i / width * row_bytes() + i % width / 8] >> i % width % 8 & std::byte{1};
    convert_pixels(values.data(), {PixelType::uint8, false}, pixels);
  }

 private:
  // Rows are whole 32-bit words, with the first pixel in the lowest bit.
  [[nodiscard]] std::size_t row_bytes() const {
    return 4 * static_cast<std::size_t>(divide_up(about.width, 32));
  }
  [[nodiscard]] std::uint64_t offset_of(int row) const {
    return header_bytes + static_cast<std::size_t>(row) * row_bytes();
  }
};

}  // namespace

std::shared_ptr<Frames> open_fit2d_mask(const std::filesystem::path& path) {
  std::array<std::byte, header_bytes> header{};
  GzipFile(path).read_at(0, header);
  const Words words{header};
  return std::make_shared<Fit2dMask>(path, words.get<int>(4), words.get<int>(5));
}

}  // namespace asterism::io
