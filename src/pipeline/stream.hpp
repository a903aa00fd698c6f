#pragma once

#include "base/fail.hpp"
#include "pipeline/array_frames.hpp"
#include "pipeline/pipeline.hpp"
#include "runtime/machine/process.hpp"

namespace asterism::pipeline {

/// A Pipeline whose batches come from the caller, and whose workers sleep between two. The Problem
/// takes a StreamShape after its options. The Executor has a constant `batch_of(images, detail)`,
/// which checks the caller's arguments and makes a batch of them.
template <class Problem, class Executor>
class Stream {
 public:
  template <class Options>
  Stream(Runtime& runtime, Options options, const ImageShape& shape, int count, RunOptions run)
      : run_options_(std::move(run)) {
    // There is no total to measure it against.
    run_options_.progress = {};
    run_ = std::make_unique<runtime::Run>(runtime.engine(), run_options_);
    run_->attempt([&] {
      auto made =
          std::make_unique<OwnPipeline>(*run_, std::move(options), StreamShape{shape, count});
      made->executor().wait();
      pipeline_ = std::move(made);
    });
    // The files that the options name have been read, and the caller may reuse them.
    run_->inputs().clear();
    pause_.emplace();
  }

  // In a forked child these would wait for threads that it lacks, and remove the parent's files.
  ~Stream() {
    if (!runtime::is_forked_child()) return;
    runtime::abandon(std::move(pipeline_));
    runtime::abandon(std::move(run_));
  }

  /// Refuses a stream that has ended.
  [[nodiscard]] const Executor& executor() const {
    runtime::refuse_forked_child();
    if (!pipeline_) fail_input("the stream has finished or failed, and takes no more calls");
    return pipeline_->executor();
  }

  /// Returns the batch once it is used, or nothing if the arguments are empty. If they are refused,
  /// the stream goes on; any later error ends it.
  template <class Detail>
  std::optional<typename Executor::Batch> add(const Array& images, const Detail& detail) {
    const Executor& checker = executor();
    bool is_empty = images.size() == 0;
    if constexpr (requires { detail.empty(); }) is_empty = is_empty && detail.empty();
    if (is_empty) return std::nullopt;
    typename Executor::Batch batch = checker.batch_of(images, detail);
    advance([&](OwnPipeline& pipeline) {
      pipeline.executor().add(batch);
      pipeline.executor().wait();
    });
    pause_.emplace();
    return batch;
  }

  Executor::Result finish() {
    // Only a rank that is alone can tell now, and so go on after the refusal.
    if (const Executor& checker = executor(); run_->ranks().count() == 1) checker.check_complete();
    typename Executor::Result result;
    advance([&](OwnPipeline& pipeline) {
      runtime::Ranks& ranks = run_->ranks();
      pipeline.executor().end_round({ranks, static_cast<std::size_t>(ranks.count())});
      result = pipeline.finish();
    });
    pipeline_.reset();
    std::exchange(run_, nullptr)->ranks().finish_all();
    return result;
  }

 private:
  using OwnPipeline = Pipeline<Problem, Executor>;

  template <class Body>
  void advance(const Body& body) {
    pause_.reset();
    try {
      run_->attempt([&] {
        // An exception ends it before the run, because its tasks may be reading the batch.
        std::unique_ptr<OwnPipeline> own = std::move(pipeline_);
        body(*own);
        pipeline_ = std::move(own);
      });
    } catch (...) {
      pipeline_.reset();
      run_.reset();
      throw;
    }
  }

  RunOptions run_options_;
  std::unique_ptr<runtime::Run> run_;
  std::unique_ptr<OwnPipeline> pipeline_;
  std::optional<runtime::PauseWorkers> pause_;
};

}  // namespace asterism::pipeline
