#pragma once

#include "codelets/frames/decode.hpp"
#include "runtime/tasks/task.hpp"

namespace asterism::frames {

/// The arguments that the two decoding tasks share.
struct DecodeArguments {
  runtime::Ref<std::byte> packed;
  runtime::Ref<io::Lz4Block> blocks;
  runtime::Ref<std::byte> pixels;
  runtime::Ref<int> damage;
  /// With its pointers left empty.
  Decoding shape;
  std::size_t frame_bytes;

  [[nodiscard]] std::vector<runtime::Access> accesses() const {
    return {reads(packed), reads(blocks), writes(pixels), writes(damage)};
  }
  [[nodiscard]] double work() const { return shape.frames * static_cast<double>(frame_bytes); }

  [[nodiscard]] Decoding bind(const runtime::TaskBuffers& arrays) const {
    Decoding bound = shape;
    bound.packed = arrays[packed];
    bound.blocks = arrays[blocks];
    bound.pixels = arrays[pixels];
    bound.damage = arrays[damage];
    return bound;
  }

  void run(const runtime::CpuContext& on) const { decode(bind(on.arrays), on.team); }
  void run(const runtime::CudaContext& on) const { decode(bind(on.arrays), on.worker); }
};

/// The task that decodes a batch of compressed frames.
struct DecodeTask : DecodeArguments {
  static constexpr runtime::Codelet codelet{"frames_decode", 1, "decoded byte"};
};

/// The same task with a model of its own: a block as long as a frame leaves a GPU idle.
struct DecodeLongTask : DecodeArguments {
  static constexpr runtime::Codelet codelet{"frames_decode_long", 1, "decoded byte"};
};

}  // namespace asterism::frames
