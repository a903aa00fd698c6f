#include "io/stacks/array_frames.hpp"

#include <algorithm>
#include <bit>
#include <climits>
#include <cmath>

#include "base/fail.hpp"

namespace asterism::io {
namespace {

PixelType type_of(Element element) {
  using enum PixelType;
  return std::array{uint8, int16, uint16, int32, uint32, float32, float64}.at(
      static_cast<std::size_t>(element));
}

Frames::Description describe(const Input& input) {
  const ImageLayout layout = layout_of(input.array.value(), input.name);
  return {.name = input.name,
          .width = layout.width,
          .height = layout.height,
          .count = layout.count,
          .type = layout.type,
          .holds_files = false};
}

std::size_t pixels_of(const ImageShape& shape) {
  return static_cast<std::size_t>(shape.width) * static_cast<std::size_t>(shape.height);
}

}  // namespace

ImageLayout layout_of(const Array& array, std::string_view name) {
  const auto [width, height, element] = array.shape;
  const std::size_t pixels = width > 0 && height > 0 ? pixels_of(array.shape) : 0;
  if (pixels == 0 || array.size == 0 || array.size % pixels != 0 || array.size / pixels > INT_MAX) {
    fail_input("{} has {} values; expected one or more whole images of {} x {}", name, array.size,
               width, height);
  }
  return {width, height, static_cast<int>(array.size / pixels), type_of(element)};
}

void read_array(const void* data, PixelType type, std::size_t first, const PixelBuffer& pixels) {
  convert_pixels(static_cast<const std::byte*>(data) + first * bytes_of(type),
                 {type, std::endian::native == std::endian::big}, pixels);
}

ArrayFrames::ArrayFrames(const Input& input)
    : Frames(describe(input)), data_(input.array.value().data) {}

Input ArrayFrames::awaited(const ImageShape& shape, int count) {
  if (std::min({shape.width, shape.height, count}) < 1)
    fail_input("the stream has {} images of {} x {}; expected positive numbers", count, shape.width,
               shape.height);
  Array absent{std::span<const float>()};
  absent.shape = shape;
  absent.size = pixels_of(shape) * static_cast<std::size_t>(count);
  Input input = absent;
  input.name = "the stream";
  return input;
}

int ArrayFrames::count_in(const Array& batch) const {
  const ImageLayout found = layout_of(batch, "the batch");
  if (found.width != about.width || found.height != about.height || found.type != about.type) {
    fail_input("the batch has images of {} x {} in {}; expected {} x {} in {}", found.width,
               found.height, io::name_of(found.type), about.width, about.height,
               io::name_of(about.type));
  }
  return found.count;
}

void ArrayFrames::show(int first, const Array& batch) const {
  data_ = batch.data;
  first_ = first;
}

void ArrayFrames::read(int frame, int first_row, const PixelBuffer& pixels) const {
  read_array(data_, about.type,
             static_cast<std::size_t>(frame - first_) * this->pixels() +
                 static_cast<std::size_t>(first_row) * static_cast<std::size_t>(about.width),
             pixels);
}

std::vector<double> numbers_in(const Array& array) {
  std::vector<double> numbers(array.size);
  const auto copy = [&]<class T>(T) {
    std::copy_n(static_cast<const T*>(array.data), array.size, numbers.begin());
  };
  if (array.shape.element == Element::float64) {
    copy(double{});
  } else {
    with_exact_type(type_of(array.shape.element), copy);
  }
  return numbers;
}

std::vector<NumberLine> read_number_lines(const Input& input, std::size_t per_line) {
  if (!input.array) return read_number_lines(input.name);
  std::vector<NumberLine> lines;
  for (const double number : numbers_in(*input.array)) {
    if (lines.empty() || lines.back().values.size() == per_line)
      lines.push_back({lines.size() + 1, {}});
    if (!std::isfinite(number))
      fail_input("{}, line {}: found {}; expected a finite number", input.name, lines.size(),
                 number);
    lines.back().values.push_back(number);
  }
  return lines;
}

}  // namespace asterism::io
