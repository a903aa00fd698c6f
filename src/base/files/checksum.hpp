#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace asterism {

/// CRC-32, continued from `start`.
std::uint32_t checksum(std::span<const std::byte> bytes, std::uint32_t start = 0);

inline std::uint32_t checksum(std::string_view text, std::uint32_t start = 0) {
  return checksum(std::as_bytes(std::span(text)), start);
}

/// At most `most` evenly spaced numbers below `count`, with the first and the last.
std::vector<std::size_t> spread(std::size_t count, std::size_t most);

/// A run of bytes in a file or an array.
struct ByteRange {
  std::size_t offset;
  std::size_t length;
};

/// Evenly spaced blocks of 4 KiB, by whose checksums something large is known.
std::vector<ByteRange> sampled_blocks(std::size_t bytes, std::size_t most);

}  // namespace asterism
