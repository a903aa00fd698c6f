#include "frames/frame_loader.hpp"

#include <numeric>

#include "codelets/frames/tasks.hpp"
#include "pipeline/array_tasks.hpp"

namespace asterism::frames {
namespace {

// One is decoded while the other is used.
constexpr std::size_t decoded_batches = 2;

std::size_t row_bytes(const io::Frames& frames, io::PixelType type) {
  return static_cast<std::size_t>(frames.about.width) * bytes_of(exact_type(type));
}

// Blocks do not end with rows, so decoded frames keep their whole shape.
std::size_t pitch_for(const io::Frames& frames, int most_rows) {
  constexpr std::size_t alignment = 64;
  const auto rows =
      static_cast<std::size_t>(frames.about.packing ? frames.about.height : most_rows);
  return divide_up(rows * row_bytes(frames, frames.about.type), alignment) * alignment;
}

// The last block may be short, and a few elements may follow it.
std::size_t blocks_per_frame(const io::Frames& frames) {
  return frames.pixels() * bytes_of(exact_type(frames.about.type)) /
             frames.about.packing.value().shortest_block +
         2;
}

std::size_t longest_short_block_of(const io::Frames& frames) {
  return std::min<std::size_t>(frames.about.packing.value().longest_block, io::longest_short_block);
}

std::size_t stored_bytes(const io::Frames& frames, int first, int count) {
  const auto sizes = frames.about.packing.value().stored_bytes.begin() + first;
  return std::accumulate(sizes, sizes + count, std::size_t{0});
}

std::size_t largest_packed_batch(const Source& source, int depth) {
  std::size_t largest = 0;
  for (const Span& batch : source.batches(depth))
    largest =
        std::max(largest, stored_bytes(*source.frames, source.first + batch.first, batch.count));
  return largest;
}

/// The task that reads frames as pixels.
struct ReadFramesTask {
  static constexpr runtime::Codelet codelet{
      .name = "frames_read", .version = 1, .unit = "byte", .has_cuda = false};

  const io::Frames* frames;
  int first;
  int count;
  Span rows;
  LoadedFrames batch;

  [[nodiscard]] std::vector<runtime::Access> accesses() const { return {writes(batch.pixels)}; }
  [[nodiscard]] double work() const { return count * static_cast<double>(batch.pitch); }
  void run(const runtime::CpuContext& on) const {
    const std::size_t size = rows.size() * static_cast<std::size_t>(frames->about.width);
    on.team.share(static_cast<std::size_t>(count), [&](std::size_t i) {
      frames->read(first + static_cast<int>(i), rows.first,
                   {batch.type, on.arrays[batch.pixels] + i * batch.pitch, size});
    });
  }
};

/// The task that reads frames as they are stored, one after another, and lists their blocks for a
/// DecodeTask.
struct ReadPackedTask {
  static constexpr runtime::Codelet codelet{
      .name = "frames_read_packed", .version = 1, .unit = "byte", .has_cuda = false};

  const io::Frames* frames;
  int first;
  /// One for each frame.
  std::vector<io::ChunkReader> readers;
  /// Only the blocks with these bytes of a frame are listed.
  std::size_t first_byte;
  std::size_t end_byte;
  runtime::Ref<std::byte> packed;
  runtime::Ref<io::Lz4Block> blocks;
  std::size_t pitch;

  [[nodiscard]] std::vector<runtime::Access> accesses() const {
    return {writes(packed), writes(blocks)};
  }
  [[nodiscard]] double work() const {
    return static_cast<double>(stored_bytes(*frames, first, static_cast<int>(readers.size())));
  }
  void run(const runtime::CpuContext& on) const {
    const std::size_t most_blocks = blocks_per_frame(*frames);
    const std::size_t longest = longest_short_block_of(*frames);
    on.team.share(readers.size(), [&](std::size_t i) {
      const int frame = first + static_cast<int>(i);
      const std::size_t start = stored_bytes(*frames, first, static_cast<int>(i));
      std::vector<io::Lz4Block> list =
          readers[i]({on.arrays[packed] + start, stored_bytes(*frames, frame, 1)});
      // Room was made for blocks like those of each file's first frame.
      if (list.empty() || list.size() > most_blocks) frames->fail_damaged(frame);
      std::erase_if(list, [&](const io::Lz4Block& block) {
        return block.to >= end_byte || block.to + block.raw_bytes <= first_byte;
      });
      for (io::Lz4Block& block : list) {
        if (block.coding == io::Lz4Block::Coding::bitshuffle_lz4 && block.raw_bytes > longest)
          frames->fail_damaged(frame);
        block.from += start;
        block.to += i * pitch;
      }
      list.resize(most_blocks);
      std::ranges::copy(list, on.arrays[blocks] + i * most_blocks);
    });
  }
};

/// The task that throws InputError for a frame that a DecodeTask found damaged.
struct CheckDamageTask {
  static constexpr runtime::Codelet codelet{
      .name = "frames_check", .version = 1, .unit = "frame", .has_cuda = false};

  const io::Frames* frames;
  int first;
  int count;
  runtime::Ref<int> damage;

  [[nodiscard]] std::vector<runtime::Access> accesses() const { return {reads(damage)}; }
  [[nodiscard]] double work() const { return count; }
  void run(const runtime::CpuContext& on) const {
    for (int i = 0; i < count; ++i) {
      if (on.arrays[damage][i] != 0) frames->fail_damaged(first + i);
    }
  }
};

}  // namespace

std::size_t FrameLoader::pitch_of(const Source& source, int most_rows) {
  return pitch_for(*source.frames, most_rows);
}

double FrameLoader::bytes_for(const Source& source, const Setup& setup) {
  const io::Frames& frames = *source.frames;
  const auto depth = static_cast<std::size_t>(setup.depth);
  const std::size_t pixels = depth * pitch_of(source, setup.most_rows);
  if (!frames.about.packing) return static_cast<double>(setup.in_flight * pixels);
  const std::size_t packed = largest_packed_batch(source, setup.depth) +
                             depth * blocks_per_frame(frames) * sizeof(io::Lz4Block);
  return static_cast<double>(setup.in_flight * packed +
                             std::min(setup.in_flight, decoded_batches) * pixels);
}

FrameLoader::FrameLoader(runtime::Job& job, const Source& source, const Setup& setup)
    : job_(job), most_rows_(setup.most_rows), borrowed_(setup.in_flight) {
  const io::Frames& frames = *source.frames;
  const std::size_t turns = setup.passes * source.batches(setup.depth).size();
  const auto depth = static_cast<std::size_t>(setup.depth);
  const std::size_t bytes = depth * pitch_for(frames, most_rows_);
  const bool is_packed = frames.about.packing.has_value();
  pixels_ = {turns, setup.in_flight, bytes};
  floats_ = {turns, setup.in_flight, depth * frames.pixels() * sizeof(float)};
  packed_ = {turns, setup.in_flight, is_packed ? largest_packed_batch(source, setup.depth) : 0};
  blocks_ = {turns, setup.in_flight, is_packed ? depth * blocks_per_frame(frames) : 0};
  damage_ = {turns, setup.in_flight, depth};
  // These are made where they are used, so none is meant to cross the bus.
  decoded_ = {0, std::min(setup.in_flight, decoded_batches), bytes};
}

LoadedFrames FrameLoader::load(const io::Frames& frames, int first, int count, Span rows,
                               const runtime::ConsumerHint& consumer) {
  const std::size_t turn = turn_++;
  const io::Origin& origin = frames.about.origin_of(first);
  LoadedFrames batch{{},
                     pitch_for(frames, std::clamp(most_rows_, rows.count, frames.about.height)),
                     frames.about.packing ? 0 : rows.first,
                     exact_type(origin.type)};
  runtime::BufferRing<std::byte>& ring = frames.about.packing ? decoded_ : pixels_;
  ring.reserve(static_cast<std::size_t>(count) * batch.pitch);
  if (const std::optional<io::StridedImages> array = frames.in_memory()) {
    if (const auto loaded = load_array(turn, array->part({first, count}, rows), batch))
      return *loaded;
  }
  batch.pixels = ring[turn];
  if (frames.about.packing) {
    decode(turn, frames, {first, count}, rows, batch, consumer);
  } else {
    job_.submit(ReadFramesTask{&frames, first, count, rows, batch});
  }
  return batch;
}

LoadedFrames FrameLoader::load_as_floats(const io::Frames& images, int first, int count) {
  const std::size_t pitch = images.pixels() * sizeof(float);
  floats_.reserve(static_cast<std::size_t>(count) * pitch);
  const LoadedFrames batch{floats_[turn_], pitch, 0, io::PixelType::float32};
  job_.submit(ReadFramesTask{&images, first, count, {0, images.about.height}, batch});
  return batch;
}

// An array on the host reaches a GPU fastest through the pinned buffers, as a file does.
std::optional<LoadedFrames> FrameLoader::load_array(std::size_t turn,
                                                    const io::StridedImages& array,
                                                    LoadedFrames batch) {
  if (array.is_on_gpu() ? !job_.keep_on(array.device) : !job_.machine().gpus.empty())
    return std::nullopt;
  const std::size_t frame_bytes = array.pixels() * bytes_of(batch.type);
  if (array.type == batch.type && array.has_packed_images() && !array.has_groups() &&
      array.image_stride >= 0) {
    batch.pitch = static_cast<std::size_t>(array.image_stride);
    auto& handle = borrowed_[turn % borrowed_.size()];
    handle = std::make_unique<runtime::Handle>(
        array.row_of(0, 0), static_cast<std::size_t>(array.count - 1) * batch.pitch + frame_bytes,
        array.device);
    batch.pixels = {handle.get()};
    return batch;
  }
  if (!array.is_on_gpu()) return std::nullopt;
  batch.pitch = frame_bytes;
  batch.pixels = pixels_.unpinned(turn);
  job_.submit(pipeline::LoadArrayTask{array, batch.pixels.handle, batch.type});
  return batch;
}

void FrameLoader::decode(std::size_t turn, const io::Frames& frames, const Span& numbers, Span rows,
                         const LoadedFrames& batch, const runtime::ConsumerHint& consumer) {
  const auto [first, count] = numbers;
  const io::PixelType type = frames.about.origin_of(first).type;
  const std::size_t first_byte = static_cast<std::size_t>(rows.first) * row_bytes(frames, type);
  const std::size_t bytes = static_cast<std::size_t>(rows.count) * row_bytes(frames, type);
  std::vector<io::ChunkReader> readers(numbers.size());
  for (int frame = first; io::ChunkReader & reader : readers) reader = frames.find_chunk(frame++);
  packed_.reserve(stored_bytes(frames, first, count));
  blocks_.reserve(numbers.size() * blocks_per_frame(frames));
  job_.submit(ReadPackedTask{&frames, first, std::move(readers), first_byte, first_byte + bytes,
                             packed_[turn], blocks_[turn], batch.pitch});

  const Decoding shape{.frames = count,
                       .blocks_per_frame = blocks_per_frame(frames),
                       .element_bytes = bytes_of(type),
                       .longest_block = static_cast<std::uint32_t>(longest_short_block_of(frames))};
  DecodeArguments arguments{packed_[turn], blocks_[turn], batch.pixels,
                            damage_[turn], shape,         bytes};
  if (has_long_blocks(frames)) {
    arguments.frame_bytes = batch.pitch;
    job_.submit(DecodeLongTask{arguments}, consumer);
  } else {
    job_.submit(DecodeTask{arguments}, consumer);
  }
  job_.submit(CheckDamageTask{&frames, first, count, damage_[turn]});
}

}  // namespace asterism::frames
