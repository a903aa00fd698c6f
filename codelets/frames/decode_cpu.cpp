#include "base/host_device.hpp"
#include "codelets/frames/decode.hpp"
#include "io/codecs/lz4_chunk.hpp"
#include "runtime/tasks/staged_loops.hpp"

namespace asterism::frames {

void decode(const Decoding& d, const runtime::Team& team) {
  const std::size_t blocks = static_cast<std::size_t>(d.frames) * d.blocks_per_frame;
  const std::size_t together = std::min<std::size_t>(d.blocks_per_frame, 64);
  std::vector<std::byte> scratch(d.longest_block + io::decoder_slack);
  runtime::StagedLoops stages(team);
  stages.share(1, [&](int) { std::fill_n(d.damage, d.frames, 0); });
  stages.share(static_cast<int>(divide_up(blocks, together)), [&](int item) {
    const std::size_t first = static_cast<std::size_t>(item) * together;
    for (std::size_t i = first; i < std::min(first + together, blocks); ++i) {
      if (!io::decode_block(d.blocks[i], d.packed, d.element_bytes, d.pixels, scratch))
        std::atomic_ref(d.damage[i / d.blocks_per_frame]).store(1, std::memory_order_relaxed);
    }
  });
}

}  // namespace asterism::frames
