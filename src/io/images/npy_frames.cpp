#include "io/images/npy_frames.hpp"

#include <algorithm>
#include <climits>
#include <cstring>
#include <map>

#include "base/fail.hpp"
#include "io/images/npy_header.hpp"

namespace asterism::io {
namespace {

namespace fs = std::filesystem;

struct NpyArray {
  std::vector<std::uint32_t> shape;
  PixelFormat format;
  bool has_fortran_order;
  std::uint64_t offset;
};

NpyArray inspect(const InputFile& file) {
  using enum PixelType;
  const std::map<std::string_view, PixelType> types = {
      {"b1", uint8},  {"i1", int8},    {"u1", uint8},   {"i2", int16},
      {"u2", uint16}, {"i4", int32},   {"u4", uint32},  {"i8", int64},
      {"u8", uint64}, {"f2", float16}, {"f4", float32}, {"f8", float64}};
  const NpyHeader header = read_npy_header(file);
  NpyCursor type{header.text};
  type.seek("'descr'");
  const std::string_view name = type.quoted();
  NpyCursor order{header.text};
  order.seek("'fortran_order'");
  NpyCursor shape{header.text};
  shape.seek("'shape'");
  shape.expect('(');
  const double count = NpyCursor(shape).product();
  const std::vector<std::uint32_t> sides = shape.tuple();
  if (type.failed || shape.failed || name.empty() || !types.contains(name.substr(1)))
    fail_input("{} is not a NumPy array of plain numbers", file.path().string());

  const PixelFormat format{types.at(name.substr(1)), name.front() == '>'};
  const double needed =
      static_cast<double>(header.data_offset) + count * static_cast<double>(bytes_of(format.type));
  if (needed > static_cast<double>(file.size())) {
    fail_input("{} is truncated: it has {} bytes, and its array needs {}", file.path().string(),
               file.size(), needed);
  }
  return {sides, format, order.accept('T'), header.data_offset};
}

// What NumPy saves of an image that was transposed.
class ColumnsFirst final : public Frames {
 public:
  ColumnsFirst(const fs::path& path, const ImageLayout& layout)
      : Frames(
            {path, layout.width, layout.height, 1, layout.type, layout.height, {path}, {}, false}),
        layout_(layout) {}

  void read(int /*frame*/, int first_row, const PixelBuffer& pixels) const override {
    std::vector<std::byte> stored(layout_.image_bytes());
    InputFile(about.files.front()).read_at(layout_.first_offset, stored);
    const std::size_t size = bytes_of(about.type);
    const auto width = static_cast<std::size_t>(about.width);
    const auto height = static_cast<std::size_t>(about.height);
    std::vector<std::byte> rows(pixels.count * size);
    for (std::size_t i = 0; i < pixels.count; ++i) {
      const std::size_t row = static_cast<std::size_t>(first_row) + i / width;
      std::memcpy(&rows[i * size], &stored[(i % width * height + row) * size], size);
    }
    convert_pixels(rows.data(), {about.type, layout_.big_endian}, pixels);
  }

 private:
  ImageLayout layout_;
};

}  // namespace

std::shared_ptr<Frames> open_npy_frames(const fs::path& path, Content content) {
  const NpyArray array = inspect(InputFile(path));
  const std::size_t axes = array.shape.size();
  if (axes < 2 || (axes > 2 && array.has_fortran_order) ||
      (axes > 3 && content == Content::views)) {
    fail_input("{} has {} dimensions{}; expected rows and columns, or frames of them in C's order",
               path.string(), axes, array.has_fortran_order ? " in Fortran's order" : "");
  }
  const auto side = [&](std::size_t axis) {
    return static_cast<int>(std::min<std::uint32_t>(array.shape[axis], INT_MAX));
  };
  double count = 1;
  for (std::size_t axis = 0; axis + 2 < axes; ++axis)
    count = std::min<double>(count * side(axis), INT_MAX);
  ImageLayout layout{side(axes - 1), side(axes - 2), static_cast<int>(count), array.format.type,
                     array.format.big_endian};
  layout.first_offset = array.offset;
  if (array.has_fortran_order) return std::make_shared<ColumnsFirst>(path, layout);
  return open_plain_frames(path, path, layout);
}

std::vector<double> read_npy_numbers(const fs::path& path) {
  const InputFile file(path);
  const NpyArray array = inspect(file);
  if (array.shape.size() != 1)
    fail_input("{} has {} dimensions; expected a list of numbers", path.string(),
               array.shape.size());
  std::vector<double> values(array.shape.front());
  read_pixels(file, array.offset, array.format, {PixelType::float64, values.data(), values.size()});
  return values;
}

}  // namespace asterism::io
