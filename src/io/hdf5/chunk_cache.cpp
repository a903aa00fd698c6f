#include "io/hdf5/chunk_cache.hpp"

#include <algorithm>
#include <list>
#include <map>

namespace asterism::io {

struct ChunkCache::Pool {
  using Key = std::pair<const ChunkCache*, std::uint64_t>;
  struct Entry {
    Key key;
    std::shared_ptr<CachedChunk> chunk;
  };

  void erase(Key key) {
    const auto found = places.find(key);
    if (found == places.end()) return;
    bytes -= key.first->chunk_bytes_;
    entries.erase(found->second);
    places.erase(found);
  }

  std::mutex mutex;
  /// The oldest comes first.
  std::list<Entry> entries;
  std::map<Key, std::list<Entry>::iterator> places;
  std::size_t bytes = 0;
};

ChunkCache::Pool& ChunkCache::shared_pool() {
  static Pool pool;
  return pool;
}

ChunkCache::ChunkCache(std::size_t chunk_bytes, std::size_t wanted_bytes)
    : chunk_bytes_(chunk_bytes),
      most_bytes_(std::max({wanted_bytes, chunk_bytes, std::size_t{256} << 20U})) {}

ChunkCache::~ChunkCache() {
  const std::lock_guard lock(pool_.mutex);
  for (auto own = pool_.places.lower_bound({this, 0});
       own != pool_.places.end() && own->first.first == this;)
    pool_.erase((own++)->first);
}

std::shared_ptr<CachedChunk> ChunkCache::get(std::uint64_t chunk) const {
  const std::lock_guard lock(pool_.mutex);
  const Pool::Key key(this, chunk);
  if (const auto found = pool_.places.find(key); found != pool_.places.end())
    return found->second->chunk;
  while (pool_.bytes + chunk_bytes_ > most_bytes_) pool_.erase(pool_.entries.front().key);
  pool_.places[key] =
      pool_.entries.insert(pool_.entries.end(), {key, std::make_shared<CachedChunk>()});
  pool_.bytes += chunk_bytes_;
  return pool_.entries.back().chunk;
}

void ChunkCache::drop(std::uint64_t chunk) const {
  const std::lock_guard lock(pool_.mutex);
  pool_.erase({this, chunk});
}

}  // namespace asterism::io
