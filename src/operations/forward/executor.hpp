#pragma once

#include "operations/forward/problem.hpp"
#include "pipeline/executor.hpp"
#include "pipeline/root_gather.hpp"
#include "projector/transfers.hpp"
#include "scan/tasks/slice_sink.hpp"

namespace asterism::forward {

/// The executor of a forward projection. Every rank holds the volume, and a batch is the number of
/// a block of views.
class Executor final : public pipeline::ExecutorBase<const Problem, std::size_t, ForwardResult> {
 public:
  Executor(runtime::Run& run, const Problem& problem, projector::ProjectorCuts cuts);

  std::vector<Batch> batches_of(std::size_t round) override;
  void add(const Batch& batch) override;
  void end_round(const runtime::WorkQueue& queue) override;
  Result summarise() override;
  void write(Result& result) override { result.values = sink_.finish(); }

 private:
  scan::SliceSink sink_;
  projector::RayOperator a_;
  projector::ImageTransfers transfers_;
  solvers::SlabArray volume_ = a_.make_volume();
  /// For each slot of the limiter, the block that had it last.
  std::vector<solvers::ArrayPiece> blocks_;
  std::optional<pipeline::RootGather> gather_;
};

projector::ProjectorCuts make_plan(runtime::Run& run, const Problem& problem);

runtime::Workloads workloads_for(const Problem& problem);
runtime::Forecast forecast_for(const Problem& problem);

}  // namespace asterism::forward
