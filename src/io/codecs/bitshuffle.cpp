#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "io/codecs/bitshuffle.cpp"
#include "io/codecs/bitshuffle.hpp"

#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <cstring>

HWY_BEFORE_NAMESPACE();
namespace asterism::io::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Bytes = hn::ScalableTag<std::uint8_t>;

// A column is a byte of every plane, and so eight elements. Masks are read and written eight bytes
// at a time, which the vector loops must leave room for.
constexpr std::size_t columns_per_vector = hn::MaxLanes(Bytes()) / 8;
constexpr std::size_t mask_bytes = 8;

// One byte of each element, from its eight planes.
HWY_INLINE hn::Vec<Bytes> gather_byte(const std::uint8_t* planes, std::size_t columns) {
  const Bytes d;
  auto value = hn::Zero(d);
#pragma GCC unroll 8
  for (unsigned bit = 0; bit < 8; ++bit) {
    const auto with_bit = hn::Add(value, hn::Set(d, static_cast<std::uint8_t>(1U << bit)));
    value = hn::IfThenElse(hn::LoadMaskBits(d, planes + bit * columns), with_bit, value);
  }
  return value;
}

HWY_INLINE void scatter_byte(hn::Vec<Bytes> value, std::uint8_t* planes, std::size_t columns) {
  const Bytes d;
#pragma GCC unroll 8
  for (unsigned bit = 0; bit < 8; ++bit) {
    std::uint8_t mask[mask_bytes];
    hn::StoreMaskBits(d, hn::TestBit(value, hn::Set(d, static_cast<std::uint8_t>(1U << bit))),
                      mask);
    std::memcpy(planes + bit * columns, mask, columns_per_vector);
  }
}

constexpr bool has_vector_loop(std::size_t size) {
  return columns_per_vector > 0 && (size == 1 || size == 2 || size == 4);
}

}  // namespace

void unshuffle_kernel(const std::uint8_t* planes, std::size_t columns, std::size_t size,
                      std::uint8_t* elements) {
  const Bytes d;
  std::size_t column = 0;
  for (; has_vector_loop(size) && column + mask_bytes <= columns; column += columns_per_vector) {
    const auto byte = [&](std::size_t i) HWY_ATTR {
      return gather_byte(planes + 8 * i * columns + column, columns);
    };
    std::uint8_t* out = elements + 8 * column * size;
    if (size == 4) hn::StoreInterleaved4(byte(0), byte(1), byte(2), byte(3), d, out);
    if (size == 2) hn::StoreInterleaved2(byte(0), byte(1), d, out);
    if (size == 1) hn::StoreU(byte(0), d, out);
  }
  for (; column < columns; ++column) {
    for (std::size_t byte = 0; byte < size; ++byte) {
      std::uint64_t bits = 0;
      for (std::size_t bit = 0; bit < 8; ++bit)
        bits |= std::uint64_t{planes[(8 * byte + bit) * columns + column]} << 8 * bit;
      bits = transpose_bits(bits);
      for (std::size_t i = 0; i < 8; ++i)
        elements[(8 * column + i) * size + byte] = static_cast<std::uint8_t>(bits >> 8 * i);
    }
  }
}

void shuffle_kernel(const std::uint8_t* elements, std::size_t columns, std::size_t size,
                    std::uint8_t* planes) {
  const Bytes d;
  std::size_t column = 0;
  for (; has_vector_loop(size) && column + mask_bytes <= columns; column += columns_per_vector) {
    const std::uint8_t* in = elements + 8 * column * size;
    hn::Vec<Bytes> bytes[4] = {hn::LoadU(d, in), hn::Zero(d), hn::Zero(d), hn::Zero(d)};
    if (size == 4) hn::LoadInterleaved4(d, in, bytes[0], bytes[1], bytes[2], bytes[3]);
    if (size == 2) hn::LoadInterleaved2(d, in, bytes[0], bytes[1]);
    for (std::size_t i = 0; i < size; ++i)
      scatter_byte(bytes[i], planes + 8 * i * columns + column, columns);
  }
  for (; column < columns; ++column) {
    for (std::size_t byte = 0; byte < size; ++byte) {
      std::uint64_t bits = 0;
      for (std::size_t i = 0; i < 8; ++i)
        bits |= std::uint64_t{elements[(8 * column + i) * size + byte]} << 8 * i;
      bits = transpose_bits(bits);
      for (std::size_t bit = 0; bit < 8; ++bit)
        planes[(8 * byte + bit) * columns + column] = static_cast<std::uint8_t>(bits >> 8 * bit);
    }
  }
}

}  // namespace asterism::io::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace asterism::io {

HWY_EXPORT(shuffle_kernel);
HWY_EXPORT(unshuffle_kernel);

void shuffle_bits(const std::byte* elements, std::size_t bytes, std::size_t element_bytes,
                  std::byte* planes) {
  HWY_DYNAMIC_DISPATCH(shuffle_kernel)
  (reinterpret_cast<const std::uint8_t*>(elements), bytes / element_bytes / 8, element_bytes,
   reinterpret_cast<std::uint8_t*>(planes));
}

void unshuffle_bits(const std::byte* planes, std::size_t bytes, std::size_t element_bytes,
                    std::byte* elements) {
  HWY_DYNAMIC_DISPATCH(unshuffle_kernel)
  (reinterpret_cast<const std::uint8_t*>(planes), bytes / element_bytes / 8, element_bytes,
   reinterpret_cast<std::uint8_t*>(elements));
}

}  // namespace asterism::io
#endif
