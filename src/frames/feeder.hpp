#pragma once

#include "frames/source.hpp"
#include "runtime/job.hpp"
#include "runtime/ring.hpp"

namespace asterism::frames {

/// Frames on their way to a device, in the source's exact type.
struct Batch {
  const io::Frames* frames;
  /// Among all of `frames`.
  int first;
  int count;
  runtime::Ref<std::byte> pixels;
  /// If a task decodes them: for each frame, not zero if it is damaged.
  std::optional<runtime::Ref<int>> damage;

  /// For a task on the CPU that declares `damage`. Throws InputError.
  void require_whole(const runtime::Arrays& arrays) const;
};

/// The bytes from one frame of a batch to the next.
std::size_t pitch_of(const io::Frames& frames);

/// Submits the tasks that read batches and, if they are compressed, decode them where they are
/// needed.
class Feeder {
 public:
  /// For batches of up to `depth` frames that follow one another from the source's first, of which
  /// `in_flight` are read ahead.
  Feeder(runtime::Job& job, const Source& source, int depth, std::size_t in_flight);

  /// `sequel` is what will use the pixels.
  Batch feed(int first, int count, const runtime::Sequel& sequel);

  /// The host memory that it may take.
  static double bytes_for(const Source& source, int depth, std::size_t in_flight);

 private:
  runtime::Job& job_;
  const io::Frames& frames_;
  std::size_t turn_ = 0;
  runtime::Ring<std::byte> packed_;
  runtime::Ring<io::Lz4Block> blocks_;
  runtime::Ring<int> damage_;
  runtime::Ring<std::byte> pixels_;
};

}  // namespace asterism::frames
