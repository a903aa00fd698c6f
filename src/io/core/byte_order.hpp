#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstring>
#include <span>

namespace asterism::io {

static_assert(std::endian::native == std::endian::little, "the writers assume little-endian");

template <class T>
T load(const std::byte* bytes, bool big_endian = false) {
  std::array<std::byte, sizeof(T)> copy{};
  std::memcpy(copy.data(), bytes, sizeof(T));
  if (big_endian) std::reverse(copy.begin(), copy.end());
  return std::bit_cast<T>(copy);
}

/// A header of 4-byte words.
struct Words {
  std::span<std::byte> bytes;
  bool big_endian = false;

  template <class T>
  [[nodiscard]] T get(std::size_t word) const {
    return load<T>(&bytes[4 * word], big_endian);
  }

  template <class T>
  void set(std::size_t word, T value) const {
    static_assert(sizeof(T) == 4);
    std::memcpy(&bytes[4 * word], &value, sizeof(T));
  }
};

}  // namespace asterism::io
