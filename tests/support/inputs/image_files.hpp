#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "support/inputs/files.hpp"

// Writers and a reader that owe nothing to the product's.

namespace support {

template <class T>
requires std::is_arithmetic_v<T> std::string bytes_of(T value, bool big_endian = false) {
  std::string bytes(reinterpret_cast<const char*>(&value), sizeof(T));
  if (big_endian) std::reverse(bytes.begin(), bytes.end());
  return bytes;
}

struct MrcStyle {
  int mode = 2;
  bool big_endian = false;
  int extended_bytes = 0;
  float pixel_size = 0;
};

/// With a header as bare as real stacks have: no "MAP " and no stamp. For mode 12, the values are
/// the halves' bit patterns.
std::string mrc_bytes(int width, int height, const std::vector<double>& values,
                      const MrcStyle& style = {});

std::string spider_stack_bytes(int box, const std::vector<double>& values, bool big_endian);

struct Cube {
  int box = 0;
  std::vector<double> values;

  /// Coordinates count from the origin, box / 2.
  double& operator()(int x, int y, int z) { return values[index(x, y, z)]; }
  double operator()(int x, int y, int z) const { return values[index(x, y, z)]; }

  template <class Body>
  void for_each(Body body) const {
    for (int z = -box / 2; z < box - box / 2; ++z) {
      for (int y = -box / 2; y < box - box / 2; ++y) {
        for (int x = -box / 2; x < box - box / 2; ++x) body(x, y, z);
      }
    }
  }

 private:
  [[nodiscard]] std::size_t index(int x, int y, int z) const {
    const int i = x + box / 2 + box * (y + box / 2 + box * (z + box / 2));
    return static_cast<std::size_t>(i);
  }
};

Cube empty_cube(int box);

/// A little-endian .mrc of mode 2 or 12, or a .vol.
Cube read_cube(const fs::path& path);

}  // namespace support
