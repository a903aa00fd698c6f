#pragma once

#include <deque>

#include "operations/backproject/plan.hpp"
#include "scan/tasks/preprocessor.hpp"

namespace asterism::backproject {

/// Submits the tasks that take the blocks of a plan from the scan into slabs.
class Backprojector {
 public:
  Backprojector(runtime::Job& job, const Problem& problem, const Plan& plan);

  /// Each block is queued here before it is filtered.
  [[nodiscard]] scan::Preprocessor& preprocessor() { return preprocessor_; }

  /// Reads and filters the block, in the buffers of this slot of the limiter.
  runtime::Ref<float> filter(const SlicePass& pass, const ViewBlock& block, std::size_t slot);
  /// Without `adds`, it overwrites the slab.
  void project(const SlicePass& pass, const ViewBlock& block, runtime::Ref<float> filtered,
               const Span& slab, runtime::Ref<float> voxels, bool adds);

 private:
  /// The tables of one RowSetting.
  struct FilterTables {
    RowSetting setting;
    runtime::Data<float> view_weights;
    runtime::Data<float> column_weights;
    runtime::Data<float> response;
  };

  const FilterTables& tables_for(const RowSetting& setting);

  const Problem& problem_;
  runtime::Job& job_;
  scan::Preprocessor preprocessor_;
  runtime::Data<SinCos> views_;
  std::deque<FilterTables> tables_;
  runtime::BufferRing<float> lines_;
  runtime::BufferRing<float> filtered_;
};

}  // namespace asterism::backproject
