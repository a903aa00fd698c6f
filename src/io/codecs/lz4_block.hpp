#pragma once

#include <cstdint>

namespace asterism::io {

/// A part of an LZ4 or bitshuffle-LZ4 chunk that decodes by itself. One of zeros does nothing.
struct Lz4Block {
  enum class Coding : std::uint32_t { stored, lz4, bitshuffle_lz4 };

  /// Offsets in the compressed and in the decoded data.
  std::uint64_t from;
  std::uint64_t to;
  std::uint32_t stored_bytes;
  std::uint32_t raw_bytes;
  Coding coding;
};

/// A GPU has to hold a bitshuffled block in shared memory.
inline constexpr std::uint32_t longest_short_block = 32768;

}  // namespace asterism::io
