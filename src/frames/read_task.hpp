#pragma once

#include "io/stacks/frames.hpp"
#include "runtime/tasks/task.hpp"

namespace asterism::frames {

/// Reads frames as pixels.
struct ReadFramesTask {
  static constexpr runtime::Codelet codelet{
      .name = "frames_read", .version = 1, .unit = "byte", .has_cuda = false};

  const io::Frames* frames;
  int first;
  int count;
  int first_row;
  int rows;
  runtime::Ref<std::byte> pixels;
  std::size_t pitch;
  io::PixelType type;

  [[nodiscard]] std::vector<runtime::Access> accesses() const { return {writes(pixels)}; }
  [[nodiscard]] double work() const { return count * static_cast<double>(pitch); }
  void run(const runtime::CpuContext& on) const;
};

/// Reads frames as they are stored, one after another, and lists their blocks for a DecodeTask.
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
  std::size_t blocks_per_frame;
  std::size_t pitch;

  [[nodiscard]] std::vector<runtime::Access> accesses() const {
    return {writes(packed), writes(blocks)};
  }
  [[nodiscard]] double work() const;
  void run(const runtime::CpuContext& on) const;
};

/// Throws InputError for a frame that a DecodeTask found damaged.
struct CheckDamageTask {
  static constexpr runtime::Codelet codelet{
      .name = "frames_check", .version = 1, .unit = "frame", .has_cuda = false};

  const io::Frames* frames;
  int first;
  int count;
  runtime::Ref<int> damage;

  [[nodiscard]] std::vector<runtime::Access> accesses() const { return {reads(damage)}; }
  [[nodiscard]] double work() const { return count; }
  void run(const runtime::CpuContext& on) const;
};

/// Of frames that have a packing.
std::size_t stored_bytes(const io::Frames& frames, int first, int count);

}  // namespace asterism::frames
