#pragma once

#include <cstddef>
#include <cstdint>

#include "base/host_device.hpp"

// Plane b holds bit b of every element, element e at bit e % 8 of byte e / 8. The elements are a
// multiple of eight.

namespace asterism::io {

void shuffle_bits(const std::byte* elements, std::size_t bytes, std::size_t element_bytes,
                  std::byte* planes);
void unshuffle_bits(const std::byte* planes, std::size_t bytes, std::size_t element_bytes,
                    std::byte* elements);

/// Bit j of byte i becomes bit i of byte j.
ASTERISM_SHARED std::uint64_t transpose_bits(std::uint64_t bits) {
  std::uint64_t moved = (bits ^ bits >> 7U) & 0x00aa00aa00aa00aaU;
  bits ^= moved ^ moved << 7U;
  moved = (bits ^ bits >> 14U) & 0x0000cccc0000ccccU;
  bits ^= moved ^ moved << 14U;
  moved = (bits ^ bits >> 28U) & 0x00000000f0f0f0f0U;
  return bits ^ moved ^ moved << 28U;
}

}  // namespace asterism::io
