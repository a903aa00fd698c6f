#pragma once

#include <array>

#include "io/codecs/chunk_codecs.hpp"
#include "io/hdf5/chunk_cache.hpp"
#include "io/hdf5/hdf5_chunks.hpp"
#include "io/stacks/frames.hpp"

namespace asterism::io {

/// A data set of compressed chunks, which each thread reads and decodes by itself, outside HDF5's
/// lock.
class ChunkedArray final : public Hdf5Array {
 public:
  ChunkedArray(Description description, PixelFormat format, std::vector<ChunkFilter> filters,
               std::unique_ptr<const ChunkIndex> chunks, const Hdf5Id& dataset);

  [[nodiscard]] bool read(std::uint64_t first, const PixelBuffer& values) const override;
  [[nodiscard]] Presence presence(const ElementRange& range) const override;

  struct PackedSizes {
    std::uint32_t stored_bytes;
    std::size_t block_bytes;
  };
  /// Set if the range is one chunk that a GPU can decode.
  [[nodiscard]] std::optional<PackedSizes> packed_sizes(const ElementRange& range) const;
  /// For such a range.
  [[nodiscard]] ChunkReader find_packed(const ElementRange& range) const;

 private:
  void survey_packing();
  /// Only `wanted` of the chunk's bytes need be valid afterwards.
  [[nodiscard]] bool decode(std::uint64_t chunk, std::span<std::byte> raw,
                            const ElementRange& wanted) const;
  [[nodiscard]] bool decode(std::uint64_t chunk, CachedChunk& cached) const;
  void decode_ahead(std::uint64_t chunk, const CachedChunk& awaited) const;
  [[nodiscard]] bool read_directly(const Box& box, const PixelBuffer& values) const;
  [[nodiscard]] bool read_through_cache(const Box& box, const PixelBuffer& values) const;
  /// Returns how many elements the chunk and the box have in common.
  std::uint64_t copy(const Box& chunk, const std::byte* raw, const Box& box,
                     const PixelBuffer& values) const;

  PixelFormat format_;
  std::vector<ChunkFilter> filters_;
  std::optional<ChunkFormat> lz4_;
  std::unique_ptr<const ChunkIndex> chunks_;
  std::size_t chunk_bytes_;
  std::array<std::byte, 8> fill_{};
  std::optional<ChunkCache> cache_;
  /// 0 unless a GPU can decode the chunks.
  std::size_t block_bytes_ = 0;
};

}  // namespace asterism::io
