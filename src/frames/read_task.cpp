#include "frames/read_task.hpp"

#include <numeric>

namespace asterism::frames {

std::size_t stored_bytes(const io::Frames& frames, int first, int count) {
  const auto sizes = frames.about.packing.value().stored_bytes.begin() + first;
  return std::accumulate(sizes, sizes + count, std::size_t{0});
}

void ReadFramesTask::run(const runtime::CpuContext& on) const {
  on.team.share(static_cast<std::size_t>(count), [&](std::size_t i) {
    const std::size_t size =
        static_cast<std::size_t>(rows) * static_cast<std::size_t>(frames->about.width);
    frames->read(first + static_cast<int>(i), first_row,
                 {type, on.arrays[pixels] + i * pitch, size});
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
    std::erase_if(list, [&](const io::Lz4Block& block) {
      return block.to >= end_byte || block.to + block.raw_bytes <= first_byte;
    });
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

void CheckDamageTask::run(const runtime::CpuContext& on) const {
  for (int i = 0; i < count; ++i) {
    if (on.arrays[damage][i] != 0) frames->fail_damaged(first + i);
  }
}

}  // namespace asterism::frames
