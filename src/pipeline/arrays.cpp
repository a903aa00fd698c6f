#include "pipeline/arrays.hpp"

#include <fmt/ranges.h>

#include <bit>
#include <cmath>
#include <cstring>

#include "base/fail.hpp"
#include "base/files/checksum.hpp"
#include "codelets/arrays/gpu_arrays.hpp"

namespace asterism::pipeline {
namespace {

using io::StridedImages;

void copy_on_host(const StridedImages& from, const StridedImages& to) {
  const std::size_t pixel = bytes_of(from.type);
  const bool has_packed_rows =
      from.part({0, 1}, {0, 1}).has_packed_images() && to.part({0, 1}, {0, 1}).has_packed_images();
  for (int row = 0; row < from.height; ++row) {
    const std::byte* in = from.row_of(0, row);
    std::byte* out = to.row_of(0, row);
    for (int x = 0; x < (has_packed_rows ? 1 : from.width); ++x) {
      std::memcpy(out + x * to.column_stride, in + x * from.column_stride,
                  has_packed_rows ? from.row_bytes() : pixel);
    }
  }
}

/// The lowest address of the images, and the one after the highest.
std::pair<const std::byte*, const std::byte*> extent_of(const StridedImages& images) {
  std::pair<const std::byte*, const std::byte*> ends(images.data,
                                                     images.data + bytes_of(images.type));
  for (const auto& [side, stride] :
       {std::pair(images.width, images.column_stride),
        {images.height, images.row_stride},
        {std::min(images.count, images.group_size), images.image_stride},
        {(images.count - 1) / images.group_size + 1, images.group_stride}})
    (stride < 0 ? ends.first : ends.second) += (side - 1) * stride;
  return ends;
}

}  // namespace

io::PixelType pixel_type_of(Element element) {
  static_assert(static_cast<int>(Element::float64) == static_cast<int>(io::PixelType::float64));
  return element == Element::boolean ? io::PixelType::uint8 : static_cast<io::PixelType>(element);
}

bool reshape(ArrayLayout& array, const Sides& sides) {
  const auto without_ones = [](Sides some) {
    std::erase(some, 1);
    return some;
  };
  if (without_ones(array.sides) != without_ones(sides) ||
      (!array.strides.empty() && array.strides.size() != array.sides.size()))
    return false;
  Sides strides(array.strides.empty() ? 0 : sides.size());
  for (std::size_t to = 0, from = 0; to < strides.size(); ++to) {
    if (sides[to] == 1) continue;
    while (array.sides[from] == 1) ++from;
    strides[to] = array.strides[from++];
  }
  array.sides = sides;
  array.strides = strides;
  return true;
}

StridedImages images_of(const Array& array, std::string_view name) {
  if (array.size() == 0 || array.spare_values > 0) {
    fail_input("{} has {} values; expected one or more whole images of {} x {}", name, array.size(),
               array.shape().width, array.shape().height);
  }
  constexpr std::size_t most_axes = 4;
  Sides sides = array.sides;
  Sides strides = array.strides;
  if (sides.size() > most_axes || (!strides.empty() && strides.size() != sides.size())) {
    fail_input(
        "{} has {} sides and {} strides; expected up to 4 sides, and a stride for each or none",
        name, sides.size(), strides.size());
  }
  sides.insert(sides.begin(), most_axes - sides.size(), 1);
  const auto is_usable = [](std::int64_t side) { return side > 0 && side <= INT_MAX; };
  if (!std::ranges::all_of(sides, is_usable) || !is_usable(sides[0] * sides[1]) ||
      std::log2(sides[0] * sides[1]) + std::log2(sides[2] * sides[3]) > 56) {
    fail_input("{} has the sides {}; expected one or more images, and fewer than 2^31", name,
               fmt::join(array.sides, " x "));
  }
  if (strides.empty()) strides = {sides[1] * sides[2] * sides[3], sides[2] * sides[3], sides[3], 1};
  strides.insert(strides.begin(), most_axes - strides.size(), 0);

  const io::PixelType type = pixel_type_of(array.element);
  if (array.data == nullptr || std::bit_cast<std::uintptr_t>(array.data) % bytes_of(type) != 0)
    fail_input("{} has an address that is null, or not aligned for {}", name, name_of(type));
  for (std::int64_t& stride : strides) stride *= static_cast<std::int64_t>(bytes_of(type));
  StridedImages images{static_cast<std::byte*>(const_cast<void*>(array.data)),
                       type,
                       static_cast<int>(sides[3]),
                       static_cast<int>(sides[2]),
                       static_cast<int>(sides[0] * sides[1]),
                       strides[3],
                       strides[2],
                       strides[1],
                       array.device};
  if (sides[0] > 1 && strides[0] != sides[1] * strides[1]) {
    images.group_size = static_cast<int>(sides[1]);
    images.group_stride = strides[0];
  }
  if (images.is_on_gpu()) arrays::wait_for_array(images, array.stream, name);
  return images;
}

void read_rows(const StridedImages& images, int image, int first_row,
               const io::PixelBuffer& pixels) {
  const auto count = static_cast<int>(pixels.count / static_cast<std::size_t>(images.width));
  const StridedImages rows = images.part({image, 1}, {first_row, count});
  const io::PixelFormat format{images.type, std::endian::native == std::endian::big};
  if (!rows.is_on_gpu() && rows.has_packed_images())
    return convert_pixels(rows.row_of(0, 0), format, pixels);
  std::vector<std::byte> packed(pixels.count * bytes_of(images.type));
  if (rows.is_on_gpu()) {
    arrays::copy_to_host(rows, packed.data());
  } else {
    copy_on_host(rows, StridedImages::packed(packed.data(), rows.type, rows.width, count, 1));
  }
  convert_pixels(packed.data(), format, pixels);
}

void write_rows(const StridedImages& images, int image, int first_row,
                std::span<const std::byte> pixels) {
  const auto count = static_cast<int>(pixels.size() / images.row_bytes());
  const StridedImages rows = images.part({image, 1}, {first_row, count});
  if (rows.is_on_gpu()) return arrays::copy_from_host(pixels.data(), rows);
  copy_on_host(
      StridedImages::packed(const_cast<std::byte*>(pixels.data()), rows.type, rows.width, count, 1),
      rows);
}

bool overlap(const StridedImages& a, const StridedImages& b) {
  return std::less()(extent_of(a).first, extent_of(b).second) &&
         std::less()(extent_of(b).first, extent_of(a).second);
}

std::vector<double> numbers_in(const Input& input) {
  if (input.array.value().size() == 0) return {};
  StridedImages images = images_of(*input.array, input.name);
  // A list is read at once, as one column.
  if (images.height == 1 && !images.has_groups()) images = images.with_images_and_rows_swapped();
  std::vector<double> numbers(input.array->size());
  for (int i = 0; i < images.count; ++i) {
    read_rows(images, i, 0,
              {io::PixelType::float64, &numbers[static_cast<std::size_t>(i) * images.pixels()],
               images.pixels()});
  }
  return numbers;
}

std::vector<io::NumberLine> read_number_lines(const Input& input, std::size_t per_line) {
  if (!input.array) return io::read_number_lines(input.name);
  std::vector<io::NumberLine> lines;
  for (const double number : numbers_in(input)) {
    if (lines.empty() || lines.back().values.size() == per_line)
      lines.push_back({lines.size() + 1, {}});
    if (!std::isfinite(number))
      fail_input("{}, line {}: found {}; expected a finite number", input.name, lines.size(),
                 number);
    lines.back().values.push_back(number);
  }
  return lines;
}

runtime::RunFingerprint with_sample(runtime::RunFingerprint fingerprint,
                                    const std::vector<Input>& inputs) {
  if (inputs.empty() || !inputs.front().array) return fingerprint;
  const StridedImages images = images_of(*inputs.front().array, inputs.front().name);
  std::uint32_t samples = 0;
  std::vector<float> row(static_cast<std::size_t>(images.width));
  constexpr std::size_t sampled_rows = 256;
  const auto count = static_cast<std::size_t>(images.count);
  if (images.is_on_gpu()) {
    const auto moments =
        arrays::measure_images(images.part({0, images.count}, {images.height / 2, 1}));
    samples = checksum(std::as_bytes(std::span(moments)));
  } else {
    const auto height = static_cast<std::size_t>(images.height);
    for (const std::size_t i : spread(count * height, sampled_rows)) {
      read_rows(images, static_cast<int>(i / height), static_cast<int>(i % height),
                io::PixelBuffer::of(row));
      samples = checksum(std::as_bytes(std::span(row)), samples);
    }
  }
  return fingerprint.add("size and samples of the input array",
                         fmt::format("{} {:08x}", count * images.pixels(), samples));
}

}  // namespace asterism::pipeline
