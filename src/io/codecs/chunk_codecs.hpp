#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "io/codecs/lz4_chunk.hpp"

// Undoes the filters of an HDF5 chunk without HDF5, and so on any number of threads.

namespace asterism::io {

/// One step of a data set's filter pipeline, as the file records it.
struct ChunkFilter {
  enum Id : int {
    gzip = 1,
    shuffle = 2,
    fletcher32 = 3,
    bzip2 = 307,
    lzf = 32000,
    blosc = 32001,
    lz4 = 32004,
    bitshuffle = 32008,
    zstd = 32015
  };
  /// Bitshuffle's values are two for its version, the element's size, the block's, and one of
  /// these.
  enum Compressor : unsigned { none = 0, with_lz4 = 2, with_zstd = 3 };

  int id;
  std::vector<unsigned> values{};
};

bool can_decode(const ChunkFilter& filter);

/// Set if the one filter is LZ4 or bitshuffle-LZ4, whose blocks a GPU can decode.
std::optional<ChunkFormat> lz4_format_of(std::span<const ChunkFilter> filters);

/// Bit i of `skipped` is set if the writer left filter i out. False if the chunk is damaged, or
/// does not fill `raw` exactly.
bool undo_filters(std::span<const ChunkFilter> filters, unsigned skipped,
                  std::span<const std::byte> chunk, std::span<std::byte> raw);

}  // namespace asterism::io
