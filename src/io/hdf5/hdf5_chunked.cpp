#include "io/hdf5/hdf5_chunked.hpp"

#include <cstring>

#include "base/fail.hpp"

namespace asterism::io {
namespace {

Box intersection(const Box& a, const Box& b) {
  Box common = a;
  for (std::size_t axis = 0; axis < a.start.size(); ++axis) {
    common.start[axis] = std::max(a.start[axis], b.start[axis]);
    common.sides[axis] =
        std::min(a.start[axis] + a.sides[axis], b.start[axis] + b.sides[axis]) - common.start[axis];
  }
  return common;
}

}  // namespace

ChunkedArray::ChunkedArray(Description description, PixelFormat format,
                           std::vector<ChunkFilter> filters,
                           std::unique_ptr<const ChunkIndex> chunks, const Hdf5Id& dataset)
    : Hdf5Array(std::move(description)),
      format_(format),
      filters_(std::move(filters)),
      lz4_(lz4_format_of(filters_)),
      chunks_(std::move(chunks)),
      chunk_bytes_(elements_in(chunks_->grid.sides) * bytes_of(format.type)) {
  if (chunk_bytes_ == 0 || chunk_bytes_ > std::size_t{3} << 30U)
    fail_input("{} has chunks of {} bytes; the most is 3 GiB", about.name, chunk_bytes_);
  H5Pget_fill_value(Hdf5Id(H5Dget_create_plist(dataset)), Hdf5Id(H5Dget_type(dataset)),
                    fill_.data());
  if (const std::size_t bytes = chunks_->grid.cache_bytes(bytes_of(format.type)); bytes > 0)
    cache_.emplace(chunk_bytes_, bytes);
  survey_packing();
}

void ChunkedArray::survey_packing() {
  const ChunkGrid& grid = chunks_->grid;
  const std::size_t rank = grid.shape.size();
  if (!lz4_ || rank < 2 || format_.big_endian || exact_type(format_.type) != format_.type ||
      (lz4_->is_shuffled && lz4_->element_bytes != bytes_of(format_.type)) || grid.count() == 0)
    return;
  Indices image(rank, 1);
  std::copy_n(grid.shape.rbegin(), 2, image.rbegin());
  if (grid.sides != image) return;
  const ChunkIndex::Stored stored = chunks_->find(0);
  std::vector<std::byte> first(stored.bytes);
  const std::optional<ChunkHeader> header =
      stored.bytes > 0 && stored.read(first) == 0 ? read_chunk_header(first, *lz4_) : std::nullopt;
  constexpr std::size_t shortest_worth_listing = 256;
  if (!header || header->block_bytes < shortest_worth_listing ||
      (lz4_->is_shuffled && header->block_bytes > longest_short_block))
    return;
  block_bytes_ = header->block_bytes;
}

std::optional<ChunkedArray::PackedSizes> ChunkedArray::packed_sizes(
    const ElementRange& range) const {
  if (range.count * bytes_of(format_.type) != chunk_bytes_ || range.first % range.count != 0)
    return std::nullopt;
  const std::uint64_t chunk = range.first / range.count;
  if (block_bytes_ == 0 || chunk >= chunks_->grid.count()) return std::nullopt;
  const auto bytes = static_cast<std::uint32_t>(chunks_->bytes_of(chunk));
  return bytes > 0 ? std::optional(PackedSizes{bytes, block_bytes_}) : std::nullopt;
}

ChunkReader ChunkedArray::find_packed(const ElementRange& range) const {
  return [this, stored = chunks_->find(range.first / range.count)](std::span<std::byte> chunk) {
    if (chunk.size() != stored.bytes) fail_run("{} changed while it was being read", about.name);
    if (stored.read(chunk) == 0) return list_blocks(chunk, lz4_.value(), chunk_bytes_);
    const auto size = static_cast<std::uint32_t>(chunk.size());
    return std::vector<Lz4Block>(size == chunk_bytes_ ? 1 : 0,
                                 {0, 0, size, size, Lz4Block::Coding::stored});
  };
}

Hdf5Array::Presence ChunkedArray::presence(const ElementRange& range) const {
  return {chunks_->has_all_of(range) ? "" : never_written};
}

bool ChunkedArray::read(std::uint64_t first, const PixelBuffer& values) const {
  bool is_sound = true;
  for_each_box(about.shape, {first, values.count}, [&](const Box& box, std::uint64_t offset) {
    const PixelBuffer part = values.part(offset, elements_in(box.sides));
    is_sound = is_sound && (cache_ ? read_through_cache(box, part) : read_directly(box, part));
  });
  return is_sound;
}

bool ChunkedArray::decode(std::uint64_t chunk, std::span<std::byte> raw,
                          const ElementRange& wanted) const {
  const ChunkIndex::Stored stored = chunks_->find(chunk);
  if (stored.bytes == 0) {
    const std::size_t size = bytes_of(format_.type);
    for (std::size_t i = 0; i < raw.size(); i += size) std::memcpy(&raw[i], fill_.data(), size);
    return true;
  }
  const auto room = std::make_unique_for_overwrite<std::byte[]>(stored.bytes);
  const std::span packed(room.get(), stored.bytes);
  const unsigned skipped = stored.read(packed);
  if (!lz4_ || skipped != 0) return undo_filters(filters_, skipped, packed, raw);
  return decode_chunk(packed, *lz4_, raw, wanted.first, wanted.end());
}

std::uint64_t ChunkedArray::copy(const Box& chunk, const std::byte* raw, const Box& box,
                                 const PixelBuffer& values) const {
  Box lines = intersection(chunk, box);
  const std::uint64_t length = std::exchange(lines.sides.back(), 1);
  for_each_place(lines, [&](const Indices& place) {
    convert_pixels(raw + offset_in(chunk.sides, chunk.start, place) * bytes_of(format_.type),
                   format_, values.part(offset_in(box.sides, box.start, place), length));
  });
  return length * elements_in(lines.sides);
}

bool ChunkedArray::read_directly(const Box& box, const PixelBuffer& values) const {
  const std::size_t size = bytes_of(format_.type);
  std::unique_ptr<std::byte[]> raw;
  for (const std::uint64_t number : chunks_->grid.chunks_in(box)) {
    const Box chunk = chunks_->grid.box_of(number);
    const Box common = intersection(chunk, box);
    Indices last = common.start;
    for (std::size_t axis = 0; axis < last.size(); ++axis) last[axis] += common.sides[axis] - 1;
    const std::uint64_t to = offset_in(box.sides, box.start, common.start);
    const std::uint64_t count = offset_in(box.sides, box.start, last) + 1 - to;
    if (common.sides == chunk.sides && count * size == chunk_bytes_ &&
        values.type == format_.type && !format_.big_endian) {
      if (!decode(number, values.part(to, count).bytes(), {0, chunk_bytes_})) return false;
      continue;
    }
    if (!raw) raw = std::make_unique_for_overwrite<std::byte[]>(chunk_bytes_);
    const std::uint64_t from = offset_in(chunk.sides, chunk.start, common.start);
    const std::uint64_t end = offset_in(chunk.sides, chunk.start, last) + 1;
    if (!decode(number, {raw.get(), chunk_bytes_}, {from * size, (end - from) * size}))
      return false;
    copy(chunk, raw.get(), box, values);
  }
  return true;
}

// The caller holds the chunk's mutex.
bool ChunkedArray::decode(std::uint64_t chunk, CachedChunk& cached) const {
  if (cached.is_decoded) return true;
  cached.bytes = std::make_unique_for_overwrite<std::byte[]>(chunk_bytes_);
  cached.is_decoded = decode(chunk, {cached.bytes.get(), chunk_bytes_}, {0, chunk_bytes_});
  return cached.is_decoded;
}

// Threads take neighbouring frames, which lie in one chunk. Those that would wait for it decode the
// chunks of later frames instead. Damage there is found again by the thread that needs the chunk.
void ChunkedArray::decode_ahead(std::uint64_t chunk, const CachedChunk& awaited) const {
  const ChunkGrid& grid = chunks_->grid;
  const std::uint64_t step = grid.count() / grid.counts.front();
  const std::uint64_t most = std::min<std::uint64_t>((128U << 20U) / (step * chunk_bytes_), 64);
  for (std::uint64_t next = chunk + step;
       !awaited.is_decoded && next <= chunk + most * step && next < grid.count(); next += step) {
    const std::shared_ptr<CachedChunk> cached = cache_->get(next);
    if (const std::unique_lock lock(cached->mutex, std::try_to_lock); lock)
      std::ignore = decode(next, *cached);
  }
}

bool ChunkedArray::read_through_cache(const Box& box, const PixelBuffer& values) const {
  const ChunkGrid& grid = chunks_->grid;
  const Box whole{Indices(grid.shape.size()), grid.shape};
  const auto take = [&](std::uint64_t number, CachedChunk& cached) {
    const Box chunk = grid.box_of(number);
    cached.elements_read += copy(chunk, cached.bytes.get(), box, values);
    if (cached.elements_read >= elements_in(intersection(chunk, whole).sides)) cache_->drop(number);
  };
  std::vector<std::pair<std::uint64_t, std::shared_ptr<CachedChunk>>> busy;
  for (const std::uint64_t number : grid.chunks_in(box)) {
    std::shared_ptr<CachedChunk> cached = cache_->get(number);
    if (!cached->is_decoded) {
      const std::unique_lock lock(cached->mutex, std::try_to_lock);
      if (!lock) {
        busy.emplace_back(number, cached);
        continue;
      }
      if (!decode(number, *cached)) return false;
    }
    take(number, *cached);
  }
  for (const auto& [number, cached] : busy) {
    decode_ahead(number, *cached);
    if (const std::lock_guard lock(cached->mutex); !decode(number, *cached)) return false;
    take(number, *cached);
  }
  return true;
}

}  // namespace asterism::io
