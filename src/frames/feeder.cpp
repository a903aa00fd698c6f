#include "frames/feeder.hpp"

#include "codelets/frames/tasks.hpp"
#include "frames/probes.hpp"
#include "frames/read_task.hpp"
#include "runtime/host_device.hpp"

namespace asterism::frames {
namespace {

// One is decoded while the other is used.
constexpr std::size_t decoded_batches = 2;

// The last block may be short, and a few elements may follow it.
std::size_t blocks_per_frame(const io::Frames& frames) {
  return pitch_of(frames) / frames.about.packing.value().shortest_block + 2;
}

std::size_t largest_packed_batch(const Source& source, int depth) {
  std::size_t largest = 0;
  for (int done = 0; done < source.count; done += depth) {
    largest = std::max(largest, stored_bytes(*source.frames, source.first + done,
                                             std::min(depth, source.count - done)));
  }
  return largest;
}

}  // namespace

void Batch::require_whole(const runtime::Arrays& arrays) const {
  for (int i = 0; damage && i < count; ++i) {
    if (arrays[*damage][i] != 0) frames->fail_damaged(first + i);
  }
}

std::size_t pitch_of(const io::Frames& frames) {
  constexpr std::size_t alignment = 64;
  return divide_up(frames.pixels() * bytes_of(exact_type(frames.about.type)), alignment) *
         alignment;
}

double Feeder::bytes_for(const Source& source, int depth, std::size_t in_flight) {
  const io::Frames& frames = *source.frames;
  const auto count = static_cast<std::size_t>(depth);
  const std::size_t pixels = count * pitch_of(frames);
  if (!frames.about.packing) return static_cast<double>(in_flight * pixels);
  const std::size_t packed =
      largest_packed_batch(source, depth) + count * blocks_per_frame(frames) * sizeof(io::Lz4Block);
  return static_cast<double>(in_flight * packed + std::min(in_flight, decoded_batches) * pixels);
}

Feeder::Feeder(runtime::Job& job, const Source& source, int depth, std::size_t in_flight)
    : job_(job), frames_(*source.frames) {
  const auto turns = static_cast<std::size_t>(divide_up(source.count, depth));
  const auto count = static_cast<std::size_t>(depth);
  if (!frames_.about.packing) {
    pixels_ = {turns, in_flight, count * pitch_of(frames_)};
    return;
  }
  packed_ = {turns, in_flight, largest_packed_batch(source, depth)};
  blocks_ = {turns, in_flight, count * blocks_per_frame(frames_)};
  damage_ = {turns, in_flight, count};
  // These are made where they are used, so none is meant to cross the bus.
  pixels_ = {0, std::min(in_flight, decoded_batches), count * pitch_of(frames_)};
}

Batch Feeder::feed(int first, int count, const runtime::Sequel& sequel) {
  const std::size_t turn = turn_++;
  const std::size_t pitch = pitch_of(frames_);
  if (!frames_.about.packing) {
    job_.submit(ReadTask{&frames_, first, count, pixels_[turn], pitch});
    return {&frames_, first, count, pixels_[turn], std::nullopt};
  }
  const std::size_t blocks = blocks_per_frame(frames_);
  std::vector<io::ChunkReader> readers(static_cast<std::size_t>(count));
  for (int frame = first; io::ChunkReader & reader : readers) reader = frames_.find_chunk(frame++);
  job_.submit(ReadPackedTask{&frames_, first, std::move(readers), packed_[turn], blocks_[turn],
                             blocks, pitch});
  const std::size_t longest = frames_.about.packing->longest_block;
  const DecodeArguments arguments{packed_[turn],
                                  blocks_[turn],
                                  pixels_[turn],
                                  damage_[turn],
                                  {.frames = count,
                                   .blocks_per_frame = blocks,
                                   .element_bytes = bytes_of(frames_.about.type),
                                   .longest_block = static_cast<std::uint32_t>(
                                       std::min<std::size_t>(longest, io::longest_short_block))},
                                  pitch};
  if (has_long_blocks(frames_)) {
    job_.submit(DecodeLongTask{arguments}, sequel);
  } else {
    job_.submit(DecodeTask{arguments}, sequel);
  }
  return {&frames_, first, count, pixels_[turn], damage_[turn]};
}

}  // namespace asterism::frames
