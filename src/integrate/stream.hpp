#pragma once

#include "frames/feeder.hpp"
#include "integrate/destination.hpp"
#include "integrate/plan.hpp"
#include "integrate/table.hpp"
#include "runtime/window.hpp"

namespace asterism::integrate {

/// Submits the tasks that read, decode and bin frames, a bounded number of batches at a time.
class Binner {
 public:
  Binner(runtime::Run& run, const Demand& demand);

  [[nodiscard]] runtime::Job& job() { return job_; }
  /// The most frames in a batch.
  [[nodiscard]] int depth() const { return plan_.depth; }

  void make_room() { window_.make_room(); }

  /// Counted from the source's first frame. The sums are there until a few batches later.
  runtime::Ref<double> bin(int first, int count);

  void drain() { window_.drain(); }

 private:
  const Demand& demand_;
  Plan plan_;
  /// Made before the job wakes the workers.
  std::optional<TableDraft> draft_;
  runtime::Job job_;
  std::optional<TableData> table_;
  frames::Feeder feeder_;
  runtime::Ring<double> sums_;
  runtime::Ring<Bounds> bounds_;
  std::size_t turn_ = 0;
  runtime::Window<> window_;
};

/// Takes this rank's frames to the destination, which only the first rank has.
void stream_frames(runtime::Run& run, const Demand& demand, Destination* destination);

}  // namespace asterism::integrate
