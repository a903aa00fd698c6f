#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace asterism::io {

/// A compressor that makes chunks as HDF5's shuffle and gzip filters would, many times faster than
/// zlib does.
class ChunkDeflater {
 public:
  /// Elements have 1 or 4 bytes, and zeros follow them up to `chunk_elements`. Valid until the next
  /// call.
  std::span<const std::byte> deflate(std::span<const std::byte> elements, std::size_t element_bytes,
                                     std::size_t chunk_elements);

 private:
  std::vector<std::uint8_t> planes_;
  std::vector<std::uint8_t> packed_;
  std::vector<std::uint8_t> workspace_;
};

}  // namespace asterism::io
