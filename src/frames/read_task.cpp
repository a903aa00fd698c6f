#include "frames/read_task.hpp"

#include <numeric>

namespace asterism::frames {

std::size_t stored_bytes(const io::Frames& frames, int first, int count) {
  const auto sizes = frames.about.packing.value().stored_bytes.begin() + first;
  return std::accumulate(sizes, sizes + count, std::size_t{0});
}

void ReadTask::run(const runtime::CpuContext& on) const {
  on.team.share(static_cast<std::size_t>(count), [&](std::size_t i) {
    frames->read(first + static_cast<int>(i), 0,
                 {exact_type(frames->about.type), on.arrays[pixels] + i * pitch, frames->pixels()});
  });
}

double ReadPackedTask::work() const {
  return static_cast<double>(stored_bytes(*frames, first, static_cast<int>(readers.size())));
}

void ReadPackedTask::run(const runtime::CpuContext& on) const {
  const std::size_t longest =
      std::min<std::size_t>(frames->about.packing.value().longest_block, io::longest_short_block);
  on.team.share(readers.size(), [&](std::size_t i) {
    const int frame = first + static_cast<int>(i);
    const std::size_t start = stored_bytes(*frames, first, static_cast<int>(i));
    std::vector<io::Lz4Block> list =
        readers[i]({on.arrays[packed] + start, stored_bytes(*frames, frame, 1)});
    // Room was made for blocks like those of each file's first frame.
    if (list.empty() || list.size() > blocks_per_frame) frames->fail_damaged(frame);
    for (io::Lz4Block& block : list) {
      if (block.coding == io::Lz4Block::Coding::bitshuffle_lz4 && block.raw_bytes > longest)
        frames->fail_damaged(frame);
      block.from += start;
      block.to += i * pitch;
    }
    list.resize(blocks_per_frame);
    std::ranges::copy(list, on.arrays[blocks] + i * blocks_per_frame);
  });
}

}  // namespace asterism::frames
