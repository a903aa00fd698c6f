#pragma once

#include "frames/frame_loader.hpp"
#include "operations/integrate/bins/table.hpp"
#include "operations/integrate/curves/curve_sink.hpp"
#include "operations/integrate/plan.hpp"
#include "pipeline/batch_limiter.hpp"

namespace asterism::integrate {

/// Submits the tasks that read, decode and bin frames, a bounded number of batches at a time.
class Binner {
 public:
  Binner(runtime::Run& run, const Demand& demand);

  [[nodiscard]] runtime::Job& job() { return job_; }
  /// The most frames in a batch.
  [[nodiscard]] int depth() const { return plan_.depth; }

  void make_room() { limiter_.make_room(); }

  /// Counted from the source's first frame. The sums are there until a few batches later.
  runtime::Ref<double> bin(int first, int count);

  void drain() { limiter_.drain(); }

 private:
  const Demand& demand_;
  Plan plan_;
  /// Made before the job wakes the workers.
  std::optional<HostTable> host_table_;
  runtime::Job job_;
  std::optional<TableData> table_;
  frames::FrameLoader loader_;
  runtime::BufferRing<double> sums_;
  runtime::BufferRing<Bounds> bounds_;
  std::size_t turn_ = 0;
  pipeline::BatchLimiter<> limiter_;
};

/// Takes this rank's frames to the destination, which only the first rank has.
void stream_frames(runtime::Run& run, const Demand& demand, CurveSink* sink);

}  // namespace asterism::integrate
