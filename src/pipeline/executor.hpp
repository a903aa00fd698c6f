#pragma once

#include "pipeline/batch_limiter.hpp"
#include "runtime/run/run.hpp"

namespace asterism::pipeline {

/// The part of an operation that submits its tasks. A Pipeline calls these members in the order in
/// which they stand here, on every rank unless a comment says otherwise.
///
/// A round is a list of batches that the ranks share out, and after which they combine their
/// results. Most operations have one. A stream has one, whose batches come from the caller.
template <class ProblemType, class BatchType, class ResultType>
class ExecutorBase {
 public:
  using Batch = BatchType;
  using Result = ResultType;

  /// `progress` has the total that the batches of all rounds add up to, and its unit.
  ExecutorBase(runtime::Run& run, ProblemType& problem, const runtime::Codelet& its_main_codelet,
               std::size_t batches_in_flight, const Progress& progress)
      : main_codelet(its_main_codelet),
        run_(run),
        problem_(problem),
        job_(run.engine(), run.stats()),
        limiter_(job_, batches_in_flight, progress, run.options().progress) {}
  virtual ~ExecutorBase() = default;

  /// The same on all ranks, and empty after the last round. Rounds count from 0.
  virtual std::vector<Batch> batches_of(std::size_t round) = 0;

  /// Submits the tasks of one batch, after a call of `limiter_.next()`. It does not wait for them.
  virtual void add(const Batch& batch) = 0;

  /// Waits until this rank may claim another batch. False ends its part in the round.
  virtual bool make_room() {
    limiter_.make_room();
    return true;
  }

  /// Brings the round's results to rank 0, through a TreeSum or a RootGather.
  virtual void end_round(const runtime::WorkQueue& queue) = 0;

  /// On rank 0, once all tasks have ended: refuses a result that lacks some of its input.
  virtual void check_complete() const {}

  /// Returns what all ranks know of the result, and logs what they have counted together.
  virtual Result summarise() = 0;

  /// On rank 0: hands the files to the run, and moves the values into the result.
  virtual void write(Result& result) = 0;

  /// Waits for all tasks.
  void wait() {
    limiter_.drain();
    job_.wait();
  }

  /// The Pipeline calls this before the destructor, so no task outlives a member that it uses.
  void cancel() { job_.cancel(); }

  /// The one whose placement the log shows.
  const runtime::Codelet& main_codelet;

 protected:
  runtime::Run& run_;
  ProblemType& problem_;
  runtime::Job job_;
  BatchLimiter limiter_;
};

}  // namespace asterism::pipeline
