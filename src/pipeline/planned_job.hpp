#pragma once

#include <fmt/ranges.h>

#include "base/checks.hpp"
#include "pipeline/array_tasks.hpp"
#include "pipeline/sink.hpp"

// What operators share that are planned once and called many times.
namespace asterism::pipeline {

/// The arrays of one call, with their sides checked. The result is float32.
struct Operands {
  Operands(Array given, std::string_view name, const Sides& sides, const Destination& destination,
           const Sides& result_sides) {
    if (!reshape(given, sides)) {
      fail_input("the sides of {} are {}; expected {}", name, fmt::join(given.sides, " x "),
                 fmt::join(sides, " x "));
    }
    refuse_if(!destination.make, "a projector needs a destination for its result");
    input = images_of(given, name);
    result = make_result(destination, "`into`", result_sides, Element::float32, {given}, owner);
  }

  io::StridedImages input;
  io::StridedImages result;
  std::shared_ptr<const void> owner;
};

/// A job and its arrays, which stay between calls while the workers sleep.
template <class Arrays>
class PlannedJob {
 public:
  using Maker = std::function<std::unique_ptr<Arrays>(runtime::Job&)>;

  PlannedJob(runtime::Engine& engine, RunOptions run, Maker make)
      : engine_(engine), run_(std::move(run)), make_(std::move(make)) {}

  /// Refuses arrays of more bytes than there is memory, calibrates, and makes the arrays.
  void prepare(double bytes, const runtime::Workloads& workloads) {
    const Cancellation cancellation(run_);
    engine_.require_memory(bytes, "a projector of this size");
    runtime::calibrate(engine_, workloads, runtime::CalibrationDepth::brief);
    kept_.emplace(engine_, make_).pause.emplace();
  }

  /// Runs `submit(job, arrays)`, and waits for its tasks. Calls from several threads take turns.
  template <class Submit>
  void call(const Submit& submit) {
    const std::lock_guard lock(mutex_);
    const Cancellation cancellation(run_);
    try {
      Kept& own = kept_ ? *kept_ : kept_.emplace(engine_, make_);
      own.pause.reset();
      own.job.overrides() = own.overrides;
      submit(own.job, *own.arrays);
      own.job.wait();
      own.pause.emplace();
    } catch (...) {
      // A job that has failed takes no more tasks.
      kept_.reset();
      throw;
    }
  }

 private:
  struct Kept {
    Kept(runtime::Engine& engine, const Maker& make)
        : job(engine, stats), arrays(make(job)), overrides(job.overrides()) {}
    ~Kept() {
      pause.reset();
      job.cancel();
    }

    runtime::TaskStats stats{false};
    runtime::Job job;
    std::unique_ptr<Arrays> arrays;
    /// Before any caller's array has drawn the job to its GPU.
    runtime::PlacementOverrides overrides;
    std::optional<runtime::PauseWorkers> pause;
  };

  runtime::Engine& engine_;
  RunOptions run_;
  Maker make_;
  std::mutex mutex_;
  std::optional<Kept> kept_;
};

}  // namespace asterism::pipeline
