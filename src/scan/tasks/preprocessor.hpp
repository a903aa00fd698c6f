#pragma once

#include <deque>

#include "codelets/scan/tasks.hpp"
#include "runtime/models/calibration.hpp"
#include "runtime/run/run.hpp"
#include "runtime/tasks/buffer_ring.hpp"
#include "runtime/tasks/job.hpp"
#include "scan/scan.hpp"
#include "scan/tasks/read_task.hpp"

namespace asterism::scan {

/// The chain of tasks that takes the blocks of a scan, in turn, from its files to line integrals.
class Preprocessor {
 public:
  /// `blocks` are all that any rank may queue, whole or in part, and `in_flight` of them may be
  /// under way at once. `read_ahead_bytes` may be spent on holding those compressed together.
  Preprocessor(runtime::Job& job, const Scan& scan, const std::vector<Block>& blocks, int in_flight,
               double read_ahead_bytes);

  /// The elements that the lines of any block need.
  [[nodiscard]] std::size_t line_capacity() const { return capacity_; }

  /// Of so many units of work, which have all the blocks between them, a rank should take this
  /// many in a row, so that what was compressed together is read once.
  [[nodiscard]] std::size_t units_per_claim(std::size_t units, int ranks) const;

  /// `source` is the scan, or what with_views() makes of it.
  void queue(const Block& block, const Scan& source) { queued_.emplace_back(block, &source); }

  /// Fills `lines` with the next block of the queue, and returns its shape.
  LineIntegrals submit_next(runtime::Ref<float> lines, const runtime::ConsumerHint& consumer);

  /// The block that was submitted last, as it was read; see ReadViewsTask.
  runtime::Ref<std::uint16_t> last_raw() { return raws_[next_ - 1]; }

  /// Waits for the tasks, and tells of all ranks' pixels that could not be used as they were.
  void report(runtime::Run& run) const;

 private:
  void read_ahead();

  runtime::Job& job_;
  const Scan& scan_;
  std::size_t block_count_;
  Span rows_;
  std::size_t capacity_ = 0;
  std::size_t blocks_per_read_ = 1;
  std::deque<std::pair<Block, const Scan*>> queued_;
  /// How many blocks have been submitted, and read.
  std::size_t next_ = 0;
  std::size_t read_ = 0;
  double pixels_ = 0;
  runtime::Data<PixelResponse> responses_;
  runtime::Data<float> flat_places_;
  runtime::Data<int> view_numbers_{scan_.view_numbers};
  runtime::BufferRing<std::uint16_t> raws_;
  /// For the steps that cannot work in place.
  runtime::BufferRing<float> spares_;
  /// One for each block in flight, so that those do not wait for each other.
  std::vector<runtime::Data<PixelCounts>> counts_;
};

PhaseFilter phase_filter_for(const LineIntegrals& lines, int margin, double strength);

runtime::Workloads workloads_for(const Scan& scan, const SliceFormat& format);
runtime::Workloads all_workloads();

/// Of reading and pre-processing so many rows of all views, and of writing so many voxels.
runtime::Forecast forecast_for(const Scan& scan, int rows, double voxels);

}  // namespace asterism::scan
