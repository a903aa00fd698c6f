#include "io/pixels.hpp"

#include <bit>
#include <cstring>
#include <vector>

#include "io/byte_order.hpp"

namespace asterism::io {
namespace {

struct Half {
  std::uint16_t bits;

  // Without branches, so that it vectorises. Subnormal halves go through integers: a subnormal
  // float operand would cost a hundred cycles on some processors.
  explicit operator float() const {
    const std::uint32_t magnitude = bits & 0x7fffU;
    const std::uint32_t normal =
        (magnitude << 13U) + (magnitude >= 0x7c00U ? 0x70000000U : 0x38000000U);
    const auto subnormal =
        std::bit_cast<std::uint32_t>(static_cast<float>(static_cast<int>(magnitude)) * 0x1p-24F);
    return std::bit_cast<float>((magnitude < 0x400U ? subnormal : normal) |
                                static_cast<std::uint32_t>(bits & 0x8000U) << 16U);
  }
};

template <class Stored, class Wanted = float>
void convert(const std::byte* stored, bool big_endian, const PixelBuffer& pixels) {
  auto* out = static_cast<Wanted*>(pixels.data);
  const std::size_t count = pixels.count;
  if (big_endian) {
    for (std::size_t i = 0; i < count; ++i)
      out[i] = static_cast<Wanted>(load<Stored>(stored + i * sizeof(Stored), true));
    return;
  }
  for (std::size_t i = 0; i < count; ++i) {
    Stored value;
    std::memcpy(&value, stored + i * sizeof(Stored), sizeof(Stored));
    out[i] = static_cast<Wanted>(value);
  }
}

auto* converter(PixelType stored, PixelType wanted) {
  using std::uint16_t;
  const bool to_float = wanted == PixelType::float32;
  if (stored == wanted) {
    auto* copy = convert<float>;
    with_exact_type(stored, [&]<class T>(T) { copy = convert<T, T>; });
    return copy;
  }
  switch (stored) {
    case PixelType::int8:
      return convert<std::int8_t>;
    case PixelType::uint8:
      return to_float ? &convert<std::uint8_t> : &convert<std::uint8_t, uint16_t>;
    case PixelType::int16:
      return convert<std::int16_t>;
    case PixelType::uint16:
      return convert<uint16_t>;
    case PixelType::float16:
      return convert<Half>;
    case PixelType::int32:
      return convert<std::int32_t>;
    case PixelType::uint32:
      return convert<std::uint32_t>;
    case PixelType::int64:
      return convert<std::int64_t>;
    case PixelType::uint64:
      return convert<std::uint64_t>;
    case PixelType::float64:
      return convert<double>;
    default:
      return convert<float>;
  }
}

}  // namespace

void convert_pixels(const std::byte* stored, PixelFormat format, const PixelBuffer& pixels) {
  converter(format.type, pixels.type)(stored, format.big_endian, pixels);
}

void read_pixels(const InputFile& file, std::uint64_t offset, PixelFormat format,
                 const PixelBuffer& pixels) {
  if (format.type == pixels.type && !format.big_endian) return file.read_at(offset, pixels.bytes());
  std::vector<std::byte> stored(pixels.count * bytes_of(format.type));
  file.read_at(offset, stored);
  convert_pixels(stored.data(), format, pixels);
}

}  // namespace asterism::io
