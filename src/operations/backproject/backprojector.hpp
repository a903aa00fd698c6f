#pragma once

#include <deque>

#include "operations/backproject/plan.hpp"
#include "pipeline/batch_limiter.hpp"
#include "scan/tasks/preprocessor.hpp"

namespace asterism::backproject {

/// Submits the tasks that take the blocks of a plan from the scan into slabs.
class Backprojector {
 public:
  Backprojector(runtime::Run& run, const Demand& demand, const Plan& plan);

  [[nodiscard]] runtime::Job& job() { return job_; }

  /// Each block is queued here before it is filtered.
  [[nodiscard]] scan::Preprocessor& preprocessor() { return preprocessor_; }

  void make_room() { limiter_.make_room(); }

  /// Waits for room, and reads and filters the block, which stands for that many slices' progress.
  runtime::Ref<float> filter(const SlicePass& pass, const ViewBlock& block, std::size_t slices);

  /// Without `adds`, it overwrites the slab.
  void project(const SlicePass& pass, const ViewBlock& block, runtime::Ref<float> filtered,
               const Span& slab, runtime::Ref<float> voxels, bool adds);

  void drain() { limiter_.drain(); }

 private:
  struct BlockBuffers {
    runtime::Data<float> lines;
    runtime::Data<float> filtered;
  };

  /// The tables of one RowSetting.
  struct FilterTables {
    RowSetting setting;
    runtime::Data<float> view_weights;
    runtime::Data<float> column_weights;
    runtime::Data<float> response;
  };

  const FilterTables& tables_for(const RowSetting& setting);

  const Demand& demand_;
  std::vector<scan::Block> blocks_;
  /// Measured before the job wakes the workers.
  std::vector<scan::PixelResponse> responses_;
  runtime::Job job_;
  scan::Preprocessor preprocessor_;
  runtime::Data<SinCos> views_;
  std::deque<FilterTables> tables_;
  pipeline::BatchLimiter<BlockBuffers> limiter_;
};

}  // namespace asterism::backproject
