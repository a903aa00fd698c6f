#include "io/core/pixels.hpp"

#include <bit>
#include <cstring>
#include <stdexcept>

#include "io/core/byte_order.hpp"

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

// NOLINTBEGIN(bugprone-signed-char-misuse): int8 holds numbers
template <class Stored, class Wanted>
void convert(const std::byte* stored, bool big_endian, const PixelBuffer& pixels) {
  using Number = std::conditional_t<std::is_same_v<Stored, Half>, float, Stored>;
  auto* out = static_cast<Wanted*>(pixels.data);
  const std::size_t count = pixels.count;
  if (big_endian) {
    for (std::size_t i = 0; i < count; ++i)
      out[i] = static_cast<Wanted>(Number(load<Stored>(stored + i * sizeof(Stored), true)));
    return;
  }
  for (std::size_t i = 0; i < count; ++i) {
    Stored value;
    std::memcpy(&value, stored + i * sizeof(Stored), sizeof(Stored));
    out[i] = static_cast<Wanted>(Number(value));
  }
}
// NOLINTEND(bugprone-signed-char-misuse)

template <class Body>
void with_stored_type(PixelType type, Body body) {
  if (type == PixelType::float16) return body(Half{});
  if (type == PixelType::int64) return body(std::int64_t{});
  if (type == PixelType::uint64) return body(std::uint64_t{});
  if (type == PixelType::float64) return body(double{});
  with_exact_type(type, body);
}

}  // namespace

void convert_pixels(const std::byte* stored, PixelFormat format, const PixelBuffer& pixels) {
  with_stored_type(format.type, [&]<class Stored>(Stored) {
    if (pixels.type == PixelType::float64)
      return convert<Stored, double>(stored, format.big_endian, pixels);
    with_exact_type(pixels.type, [&]<class Wanted>(Wanted) {
      if constexpr (std::is_integral_v<Stored> || std::is_floating_point_v<Wanted>) {
        convert<Stored, Wanted>(stored, format.big_endian, pixels);
      } else {
        throw std::logic_error("floats are read as floats");
      }
    });
  });
}

}  // namespace asterism::io
