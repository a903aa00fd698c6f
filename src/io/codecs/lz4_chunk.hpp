#pragma once

#include <optional>
#include <span>
#include <vector>

#include "io/codecs/lz4_block.hpp"

// The chunks of HDF5's LZ4 and bitshuffle-LZ4 filters.

namespace asterism::io {

/// The format of a chunk: whether it is bitshuffled, and the size of its elements.
struct ChunkFormat {
  bool is_shuffled;
  std::size_t element_bytes;
};

/// The header of a chunk: its decoded size, and that of its blocks.
struct ChunkHeader {
  static constexpr std::size_t bytes = 12;
  std::uint64_t raw_bytes;
  std::size_t block_bytes;
};

/// Nothing if no writer could have made it.
std::optional<ChunkHeader> read_chunk_header(std::span<const std::byte> chunk, ChunkFormat format);

/// Empty unless the blocks fill the chunk, and `raw_bytes`, exactly.
std::vector<Lz4Block> list_blocks(std::span<const std::byte> chunk, ChunkFormat format,
                                  std::size_t raw_bytes);

/// LZ4 copies a match slowly unless it has this much room behind it, and the high bit planes of
/// counts are one long match at the end of their block.
inline constexpr int decoder_slack = 128;

/// Decodes a block into its place in `raw`. False if it is damaged.
bool decode_block(const Lz4Block& block, const std::byte* chunk, std::size_t element_bytes,
                  std::byte* raw, std::vector<std::byte>& scratch);

/// False if the chunk is damaged or has another size. Only the bytes from `first` to `end` need be
/// valid afterwards.
bool decode_chunk(std::span<const std::byte> chunk, ChunkFormat format, std::span<std::byte> raw,
                  std::size_t first = 0, std::size_t end = SIZE_MAX);

/// With the blocks that Dectris writes: of 8 KiB if shuffled, and else one for all.
std::vector<std::byte> encode_chunk(std::span<const std::byte> raw, ChunkFormat format);

}  // namespace asterism::io
