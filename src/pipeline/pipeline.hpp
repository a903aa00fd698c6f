#pragma once

#include "pipeline/executor.hpp"

namespace asterism::pipeline {

/// The skeleton of every operation. It opens the Problem, starts the devices that
/// `forecast_for(problem)` calls for, calibrates the codelets that `workloads_for(problem)` names,
/// and gives the Executor the plan of `make_plan(run, problem)`.
template <class Problem, class Executor>
class Pipeline {
 public:
  /// The arguments are those of the Problem.
  template <class... Arguments>
  explicit Pipeline(runtime::Run& run, Arguments&&... arguments)
      : run_(run), problem_(run, std::forward<Arguments>(arguments)...) {
    run.start_workers(workloads_for(problem_), forecast_for(problem_));
    executor_ = std::make_unique<Executor>(run, problem_, make_plan(run, problem_));
  }

  ~Pipeline() {
    if (executor_) executor_->cancel();
  }

  [[nodiscard]] Executor& executor() { return *executor_; }

  /// Takes this rank's share of every round. A rank claims a batch only once it has room for it,
  /// so faster ranks get more.
  void run_rounds() {
    for (std::size_t round = 0;; ++round) {
      const std::vector<typename Executor::Batch> batches = executor_->batches_of(round);
      if (batches.empty()) return;
      runtime::WorkQueue queue(run_.ranks(), batches.size());
      while (const std::optional<std::size_t> claimed = queue.next()) {
        executor_->add(batches[*claimed]);
        if (!executor_->make_room()) break;
      }
      executor_->end_round(queue);
    }
  }

  /// Ends the run, and puts its outputs in place.
  Executor::Result finish() {
    executor_->wait();
    run_.log_stage("ended the last round");
    if (run_.ranks().is_root()) executor_->check_complete();
    typename Executor::Result result = executor_->summarise();
    if (run_.ranks().is_root()) executor_->write(result);
    const runtime::Codelet& main_codelet = executor_->main_codelet;
    executor_.reset();
    run_.finish(main_codelet);
    return result;
  }

 private:
  runtime::Run& run_;
  Problem problem_;
  std::unique_ptr<Executor> executor_;
};

/// The public call of an operation whose input is all there.
template <class Problem, class Executor, class Options>
auto run_operation(Runtime& runtime, const Options& options, const RunOptions& run_options) {
  return runtime::Run::perform(runtime.engine(), run_options, [&](runtime::Run& run) {
    Pipeline<Problem, Executor> pipeline(run, options);
    pipeline.run_rounds();
    return pipeline.finish();
  });
}

}  // namespace asterism::pipeline
