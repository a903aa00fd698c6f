#pragma once

#include <deque>
#include <map>

#include "operations/backproject/plan.hpp"
#include "pipeline/executor.hpp"
#include "pipeline/root_gather.hpp"
#include "scan/defects/defects.hpp"
#include "scan/tasks/preprocessor.hpp"
#include "scan/tasks/slice_sink.hpp"

namespace asterism::backproject {

/// Blocks of views that a rank takes together, because they may be compressed together.
struct ViewBatch {
  /// One block of one pass.
  struct Part {
    const SlicePass* pass;
    ViewBlock block;
    /// What it stands for in the progress.
    std::size_t slices;
    bool ends_pass;
  };

  std::vector<Part> parts;
  /// A stream's batch has the scan that reads it, and these are its views.
  std::optional<scan::Scan> source{};
  Span views{};
};

/// The executor of a backprojection, which adds blocks of views to slabs of slices. If the ranks
/// take whole passes, there is one round, and finished slabs are written or gathered. If they share
/// the blocks, each pass is a round that ends in a sum.
class Executor final : public pipeline::ExecutorBase<const Problem, ViewBatch, BackprojectResult> {
 public:
  Executor(runtime::Run& run, const Problem& problem, Plan plan);

  [[nodiscard]] Batch batch_of(const Array& views, int first) const;

  std::vector<Batch> batches_of(std::size_t round) override;
  void add(const Batch& batch) override;
  void end_round(const runtime::WorkQueue& queue) override;
  void check_complete() const override;
  Result summarise() override;
  void write(Result& result) override { result.values = sink_.finish(); }

 private:
  /// The tables of one RowSetting.
  struct FilterTables {
    RowSetting setting;
    runtime::Data<float> view_weights;
    runtime::Data<float> column_weights;
    runtime::Data<float> response;
    /// These two are a cone's.
    runtime::Data<WeightedView> weighted_views;
    runtime::Data<projector::PixelMap> maps;
  };

  /// The turn of the pass's first slab in the ring, and whether it has been given one before.
  std::pair<std::size_t, bool> open(const SlicePass& pass);
  /// Reads and filters the block, in the buffers of this slot of the limiter.
  runtime::Ref<float> filter(const SlicePass& pass, const ViewBlock& block, std::size_t slot);
  /// Without `adds`, it overwrites the slab.
  void project(const SlicePass& pass, const ViewBlock& block, runtime::Ref<float> filtered,
               const Span& slab, runtime::Ref<float> voxels, bool adds);
  const FilterTables& tables_for(const RowSetting& setting);
  void write_slab(const Span& slab, runtime::Ref<float> voxels);

  Plan plan_;
  scan::SliceSink sink_;
  scan::Preprocessor preprocessor_;
  runtime::Data<SinCos> views_{problem_.geometry.views};
  std::deque<FilterTables> tables_;
  runtime::BufferRing<float> lines_;
  runtime::BufferRing<float> filtered_;
  /// These three are for the Fourier method.
  runtime::BufferRing<GroupValues> scratch_;
  std::size_t scratch_turn_ = 0;
  std::optional<runtime::Data<float>> corrections_;
  runtime::BufferRing<float> slabs_;
  std::map<const SlicePass*, std::size_t> open_passes_;
  std::size_t slab_turn_ = 0;
  /// For Plan::staged_slices.
  runtime::BufferRing<float> stages_;
  std::size_t stage_turn_ = 0;
  /// Those of the round that ends in a sum.
  std::span<const SlicePass> shared_passes_;
  /// In a stream: how often each view has come.
  std::vector<double> arrivals_;
  std::optional<scan::BeamCheck> beam_check_;
  std::optional<pipeline::RootGather> gather_;
};

/// For the codelets that this problem uses, and for every codelet of the operation.
runtime::Workloads workloads_for(const Problem& problem);
runtime::Workloads all_workloads();

runtime::Forecast forecast_for(const Problem& problem);

}  // namespace asterism::backproject
