#pragma once

#include <deque>

#include "asterism/runtime.hpp"
#include "runtime/tasks/job.hpp"

namespace asterism::pipeline {

/// A bound on the batches whose tasks are under way. It reports progress as they end.
class BatchLimiter {
 public:
  BatchLimiter(runtime::Job& job, std::size_t depth, const Progress& progress,
               std::function<void(const Progress&)> report)
      : job_(job), depth_(depth), progress_(progress), report_(std::move(report)) {
    report_(progress_);
  }

  /// Waits until next() would not. A rank should claim a batch only then.
  void make_room() {
    if (in_flight_.size() == depth_) retire_oldest();
  }

  /// Waits for room for a batch of `items`. Tasks submitted until the next call belong to it.
  /// Returns a slot below the depth that no other batch has, for choosing buffers. Slots are reused
  /// before new ones are given out.
  std::size_t next(std::size_t items) {
    make_room();
    if (free_slots_.empty()) free_slots_.push_back(in_flight_.size());
    in_flight_.push_back({free_slots_.front(), job_.begin_group(), items});
    free_slots_.pop_front();
    return in_flight_.back().slot;
  }

  /// Waits for every batch.
  void drain() {
    while (!in_flight_.empty()) retire_oldest();
  }

  void add_progress(std::size_t items) {
    progress_.done += items;
    report_(progress_);
  }

 private:
  /// A batch whose tasks are under way.
  struct Batch {
    std::size_t slot;
    std::size_t group;
    std::size_t items;
  };

  void retire_oldest() {
    const Batch oldest = in_flight_.front();
    job_.wait_for_group(oldest.group);
    in_flight_.pop_front();
    free_slots_.push_back(oldest.slot);
    add_progress(oldest.items);
  }

  runtime::Job& job_;
  std::size_t depth_;
  Progress progress_;
  std::function<void(const Progress&)> report_;
  std::deque<Batch> in_flight_;
  std::deque<std::size_t> free_slots_;
};

}  // namespace asterism::pipeline
