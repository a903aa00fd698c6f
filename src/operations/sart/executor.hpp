#pragma once

#include "operations/sart/sweeps/sweep_runner.hpp"
#include "pipeline/executor.hpp"
#include "pipeline/root_gather.hpp"
#include "scan/tasks/slice_sink.hpp"

namespace asterism::sart {

/// The executor of SART, which takes groups of slices from the scan or the checkpoint through all
/// their sweeps, and gathers them on rank 0: finished ones for the output, and any for the
/// checkpoint. A batch is the detector rows of some groups. It bounds its groups itself, because
/// each takes many steps.
class Executor final : public pipeline::ExecutorBase<const Problem, std::vector<Span>, SartResult> {
 public:
  Executor(runtime::Run& run, const Problem& problem, Plan plan);

  std::vector<Batch> batches_of(std::size_t round) override;
  void add(const Batch& batch) override;
  bool make_room() override;
  void end_round(const runtime::WorkQueue& queue) override;
  void check_complete() const override;
  Result summarise() override;
  void write(Result& result) override;

 private:
  /// Waits for the oldest group's step, and submits its next one unless it is finished.
  void step_oldest();
  void take(runtime::Job& job, const GroupState& state, runtime::Ref<float> images);

  Plan plan_;
  runtime::Checkpoint* checkpoint_ = run_.checkpoint();
  runtime::CheckpointFile* file_ = checkpoint_ != nullptr ? &checkpoint_->file : nullptr;
  scan::SliceSink sink_;
  bool stays_on_gpu_ = sink_.stays_on_gpu(job_);
  scan::Preprocessor preprocessor_;
  SweepRunner runner_{job_, problem_, plan_, preprocessor_};
  Residuals residuals_{problem_.rows.count, problem_.options.tolerance, run_.options()};
  std::deque<GroupBuffers> buffers_;
  std::vector<const GroupBuffers*> free_buffers_;
  std::deque<ActiveGroup> groups_;
  /// What the checkpoint had asked for at the last step.
  int saves_ = 0;
  bool stops_ = false;
  /// On rank 0: the slices that have been written, and those of them that other ranks made.
  std::atomic<int> written_ = 0;
  std::vector<SliceState> of_other_ranks_;
  std::optional<pipeline::RootGather> gather_;
};

/// For the codelets that this problem uses, and for every codelet of the operation.
runtime::Workloads workloads_for(const Problem& problem);
runtime::Workloads all_workloads();

runtime::Forecast forecast_for(const Problem& problem);

}  // namespace asterism::sart
