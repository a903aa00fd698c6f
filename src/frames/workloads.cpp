#include "frames/frame_loader.hpp"

#include <bit>
#include <numeric>

#include "base/maths/random.hpp"
#include "codelets/frames/tasks.hpp"
#include "io/codecs/lz4_chunk.hpp"

namespace asterism::frames {
namespace {

using runtime::Data;

// Every frame of the batch is the same chunk of low counts.
template <class Task>
void run_workload(runtime::Job& job, double scale) {
  constexpr bool is_shuffled = std::is_same_v<Task, DecodeTask>;
  // One core decodes about this many pixels in a millisecond. Long blocks take a GPU far longer.
  const double pixels = is_shuffled ? std::min(scale, 128.0) * 1e6 : std::min(scale, 16.0) * 1e5;
  const auto frames = static_cast<std::size_t>(std::max(16.0, pixels / 2.5e5));
  std::vector<std::uint32_t> counts(static_cast<std::size_t>(pixels) / frames / 16 * 16 + 16);
  Random random(1, 0);
  for (std::uint32_t& count : counts)
    count = static_cast<std::uint32_t>(std::countr_zero(random.next()));
  const std::span raw = std::as_bytes(std::span(counts));
  const io::ChunkFormat format{is_shuffled, sizeof(std::uint32_t)};
  const std::vector<std::byte> chunk = encode_chunk(raw, format);
  const std::vector<io::Lz4Block> of_one = list_blocks(chunk, format, raw.size());
  std::vector<io::Lz4Block> list;
  for (std::size_t frame = 0; frame < frames; ++frame) {
    for (const io::Lz4Block& block : of_one) list.emplace_back(block).to += frame * raw.size();
  }

  const Data packed(chunk);
  const Data blocks(list);
  const Data<std::byte> decoded(frames * raw.size());
  const Data<int> damage(frames);
  const Decoding shape{.frames = static_cast<int>(frames),
                       .blocks_per_frame = of_one.size(),
                       .element_bytes = format.element_bytes,
                       .longest_block = is_shuffled ? of_one.front().raw_bytes : 0};
  for (int repeat = 0; repeat < 3; ++repeat) {
    job.submit(Task{{packed, blocks, decoded, damage, shape, raw.size()}});
    job.wait();
  }
}

}  // namespace

runtime::Workloads all_workloads() {
  return {{{&DecodeTask::codelet}, run_workload<DecodeTask>},
          {{&DecodeLongTask::codelet}, run_workload<DecodeLongTask>}};
}

runtime::Workloads workloads_for(const io::Frames& frames) {
  if (!frames.about.packing) return {};
  return {all_workloads()[has_long_blocks(frames) ? 1 : 0]};
}

runtime::Forecast forecast_for(const Source& source) {
  const io::Frames& frames = *source.frames;
  const double bytes =
      static_cast<double>(FrameLoader::pitch_of(source, frames.about.height)) * source.count;
  if (!frames.about.packing) return {{}, bytes, bytes};
  const auto sizes = frames.about.packing->stored_bytes.begin() + source.first;
  const double stored = std::accumulate(sizes, sizes + source.count, 0.0);
  return {{{has_long_blocks(frames) ? &DecodeLongTask::codelet : &DecodeTask::codelet, bytes}},
          stored,
          stored};
}

}  // namespace asterism::frames
