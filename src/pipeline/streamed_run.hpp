#pragma once

#include <memory>
#include <optional>

#include "base/fail.hpp"
#include "runtime/machine/process.hpp"
#include "runtime/run/run.hpp"

namespace asterism::pipeline {

/// A run that goes on from one of the caller's calls to the next, and whose workers sleep between
/// them. Work is made from the runtime::Run and the options, and owns one runtime::Job.
template <class Options, class Work>
class StreamedRun {
 public:
  template <class... Arguments>
  StreamedRun(Runtime& runtime, Options options, RunOptions run, const Arguments&... arguments)
      : options_(std::move(options)),
        run_options_(without_progress(std::move(run))),
        run_(std::make_unique<runtime::Run>(runtime.engine(), run_options_)) {
    run_->attempt([&] { work_ = std::make_unique<Work>(*run_, options_, arguments...); });
    // The files that the options name have been read, and the caller may reuse them.
    run_->inputs().clear();
    pause_.emplace();
  }

  // In a forked child these would wait for threads that it lacks, and remove the parent's files.
  ~StreamedRun() {
    if (!runtime::is_forked_child()) return;
    runtime::abandon(std::move(work_));
    runtime::abandon(std::move(run_));
  }

  StreamedRun(const StreamedRun&) = delete;
  StreamedRun& operator=(const StreamedRun&) = delete;

  /// For checks on a batch, whose refusal leaves the run as it was.
  [[nodiscard]] const Work& work() const {
    runtime::refuse_forked_child();
    if (!work_) fail_input("the stream has finished or failed, and takes no more calls");
    return *work_;
  }

  /// Calls `body(work)`. If that throws, the run has ended.
  template <class Body>
  void advance(Body body) {
    wake_for(body);
    pause_.emplace();
  }

  /// Returns what the work's own finish() does.
  auto finish() {
    decltype(work_->finish()) result;
    wake_for([&](Work& work) { result = work.finish(); });
    work_.reset();
    const std::unique_ptr<runtime::Run> run = std::move(run_);
    run->ranks().finish_all();
    return result;
  }

 private:
  // There is no total to measure it against.
  static RunOptions without_progress(RunOptions run) {
    run.progress = {};
    return run;
  }

  template <class Body>
  void wake_for(const Body& body) {
    static_cast<void>(work());
    pause_.reset();
    // An exception takes both with it: first the work, whose tasks may be reading the batch.
    std::unique_ptr<runtime::Run> run = std::move(run_);
    std::unique_ptr<Work> work = std::move(work_);
    run->attempt([&] {
      std::unique_ptr<Work> own = std::move(work);
      body(*own);
      work_ = std::move(own);
    });
    run_ = std::move(run);
  }

  Options options_;
  RunOptions run_options_;
  std::unique_ptr<runtime::Run> run_;
  std::unique_ptr<Work> work_;
  std::optional<runtime::PauseWorkers> pause_;
};

}  // namespace asterism::pipeline
