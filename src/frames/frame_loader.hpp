#pragma once

#include "base/span.hpp"
#include "frames/source.hpp"
#include "io/stacks/frames.hpp"
#include "runtime/models/calibration.hpp"
#include "runtime/models/forecast.hpp"
#include "runtime/tasks/buffer_ring.hpp"
#include "runtime/tasks/job.hpp"

namespace asterism::frames {

/// Frames on their way to a device.
struct LoadedFrames {
  runtime::Ref<std::byte> pixels;
  /// The bytes from one frame to the next.
  std::size_t pitch;
  /// The row with which each starts.
  int first_row;
  /// An exact_type().
  io::PixelType type;
};

/// The chain of tasks that reads batches and, if they are compressed, decodes them where they are
/// needed.
class FrameLoader {
 public:
  /// The sizes of its buffers.
  struct Setup {
    /// The batches are the source's of this depth.
    int depth;
    std::size_t in_flight;
    int most_rows;
    /// How often all the frames are fed.
    std::size_t passes = 1;
  };

  FrameLoader(runtime::Job& job, const Source& source, const Setup& setup);

  /// The buffers grow if `frames` need more than the source's. Only these rows of them are valid
  /// afterwards. `consumer` is what will use them.
  LoadedFrames load(const io::Frames& frames, int first, int count, Span rows,
                    const runtime::ConsumerHint& consumer);

  /// Whole images of any type as floats, which go with the frames that were loaded last.
  LoadedFrames load_as_floats(const io::Frames& images, int first, int count);

  /// The bytes of one frame of a batch.
  static std::size_t pitch_of(const Source& source, int most_rows);

  /// The host memory that it may take.
  static double bytes_for(const Source& source, const Setup& setup);

 private:
  std::optional<LoadedFrames> load_array(std::size_t turn, const io::StridedImages& array,
                                         LoadedFrames batch);
  void decode(std::size_t turn, const io::Frames& frames, const Span& numbers, Span rows,
              const LoadedFrames& batch, const runtime::ConsumerHint& consumer);

  runtime::Job& job_;
  int most_rows_;
  std::size_t turn_ = 0;
  runtime::BufferRing<std::byte> packed_;
  runtime::BufferRing<io::Lz4Block> blocks_;
  runtime::BufferRing<int> damage_;
  runtime::BufferRing<std::byte> decoded_;
  runtime::BufferRing<std::byte> pixels_;
  runtime::BufferRing<std::byte> floats_;
  /// For each batch in flight, if tasks read it in the caller's memory.
  std::vector<std::unique_ptr<runtime::Handle>> borrowed_;
};

inline bool has_long_blocks(const io::Frames& frames) {
  return frames.about.packing.value().longest_block > io::longest_short_block;
}

/// For the codelets that feed these frames.
runtime::Workloads workloads_for(const io::Frames& frames);
runtime::Workloads all_workloads();

/// Of reading and decoding all the frames that were asked for.
runtime::Forecast forecast_for(const Source& source);

}  // namespace asterism::frames
