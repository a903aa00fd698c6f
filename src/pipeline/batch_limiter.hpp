#pragma once

#include <deque>
#include <functional>
#include <utility>
#include <variant>

#include "asterism/runtime.hpp"
#include "runtime/tasks/job.hpp"

namespace asterism::pipeline {

/// Bounds the batches in flight, recycles their buffers, if they have any, and reports progress.
template <class Buffers = std::monostate>
class BatchLimiter {
 public:
  struct Setup {
    std::size_t depth;
    Progress progress;
    std::function<void(const Progress&)> report;
    /// Called at most `depth` times, as late as possible: pinning then overlaps earlier batches.
    std::function<Buffers()> make_buffers = [] { return Buffers(); };
  };

  BatchLimiter(runtime::Job& job, Setup setup) : job_(job), setup_(std::move(setup)) { report(); }

  /// Waits until next() would not. A rank should claim a batch only then.
  void make_room() {
    if (in_flight_.size() == setup_.depth) retire_oldest();
  }

  /// Waits for room for a batch of `items`. Tasks submitted until the next call belong to it.
  const Buffers& next(std::size_t items) {
    make_room();
    if (spare_.empty()) spare_.push_back(setup_.make_buffers());
    in_flight_.push_back({std::move(spare_.front()), job_.begin_group(), items});
    spare_.pop_front();
    return in_flight_.back().buffers;
  }

  /// Waits for every batch.
  void drain() {
    while (!in_flight_.empty()) retire_oldest();
  }

 private:
  struct Batch {
    Buffers buffers;
    std::size_t group;
    std::size_t items;
  };

  void retire_oldest() {
    job_.wait_for_group(in_flight_.front().group);
    spare_.push_back(std::move(in_flight_.front().buffers));
    setup_.progress.done += in_flight_.front().items;
    in_flight_.pop_front();
    report();
  }

  void report() const {
    if (setup_.report) setup_.report(setup_.progress);
  }

  runtime::Job& job_;
  Setup setup_;
  std::deque<Batch> in_flight_;
  std::deque<Buffers> spare_;
};

}  // namespace asterism::pipeline
