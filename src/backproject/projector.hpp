#pragma once

#include <deque>

#include "backproject/plan.hpp"
#include "runtime/window.hpp"
#include "scan/preprocessor.hpp"

namespace asterism::backproject {

/// Submits the tasks that take the pieces of a plan from the scan into slabs.
class Projector {
 public:
  Projector(runtime::Run& run, const Demand& demand, const Plan& plan);

  [[nodiscard]] runtime::Job& job() { return job_; }

  /// Each piece is queued here before it is filtered.
  [[nodiscard]] scan::Preprocessor& preprocessor() { return preprocessor_; }

  void make_room() { window_.make_room(); }

  /// Waits for room, and reads and filters the piece, which stands for that many slices' progress.
  runtime::Ref<float> filter(const Pass& pass, const Piece& piece, std::size_t slices);

  /// Without `adds`, it overwrites the slab.
  void project(const Pass& pass, const Piece& piece, runtime::Ref<float> filtered, const Span& slab,
               runtime::Ref<float> voxels, bool adds);

  void drain() { window_.drain(); }

 private:
  struct PieceBuffers {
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
  runtime::Data<Turn> views_;
  std::deque<FilterTables> tables_;
  runtime::Window<PieceBuffers> window_;
};

}  // namespace asterism::backproject
