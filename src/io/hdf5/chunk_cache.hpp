#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>

namespace asterism::io {

/// A chunk that spans several frames, decoded once for all the threads that read them.
struct CachedChunk {
  /// Held while it is decoded.
  std::mutex mutex;
  std::atomic<bool> is_decoded = false;
  std::unique_ptr<std::byte[]> bytes;
  std::atomic<std::uint64_t> elements_read = 0;
};

/// One data set's decoded chunks. All data sets share one limit, beyond which the oldest go.
class ChunkCache {
 public:
  /// The limit is at least `wanted_bytes` while this data set is being read.
  ChunkCache(std::size_t chunk_bytes, std::size_t wanted_bytes);
  ~ChunkCache();
  ChunkCache(const ChunkCache&) = delete;
  ChunkCache& operator=(const ChunkCache&) = delete;

  /// Makes an empty one if there is none.
  [[nodiscard]] std::shared_ptr<CachedChunk> get(std::uint64_t chunk) const;
  void drop(std::uint64_t chunk) const;

 private:
  struct Pool;
  static Pool& shared_pool();

  Pool& pool_ = shared_pool();
  std::size_t chunk_bytes_;
  std::size_t most_bytes_;
};

}  // namespace asterism::io
