#pragma once

#include <cstddef>
#include <cstdint>

#include "io/codecs/lz4_block.hpp"

namespace asterism::runtime {
class CudaWorker;
class Team;
}  // namespace asterism::runtime

namespace asterism::frames {

/// The compressed frames of a batch. The reader has checked that every block lies within `packed`
/// and `pixels`; what the blocks hold is not to be trusted. Each block, whose offsets and sizes are
/// bytes, fills its part of `pixels`, as [frame][row][column]:
///
///     pixels[to, to + raw_bytes) = unshuffle(decompress(packed[from, from + stored_bytes)))
///
/// A block's `coding` says which of the two steps it needs.
struct Decoding {
  const std::byte* packed;
  /// As [frame][block].
  const io::Lz4Block* blocks;
  std::byte* pixels;
  /// For each frame: not zero if it is damaged.
  int* damage;
  int frames;
  std::size_t blocks_per_frame;
  std::size_t element_bytes;
  /// Of those that are bitshuffled.
  std::uint32_t longest_block;
};

void decode(const Decoding& decoding, const runtime::Team& team);
void decode(const Decoding& decoding, runtime::CudaWorker& worker);

}  // namespace asterism::frames
