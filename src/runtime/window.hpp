#pragma once

#include <deque>
#include <functional>
#include <utility>

#include "asterism/runtime.hpp"
#include "runtime/job.hpp"

namespace asterism::runtime {

/// Bounds the batches in flight, recycles their buffers and reports progress.
template <class Buffers>
class Window {
 public:
  struct Setup {
    std::size_t depth;
    /// Called at most `depth` times, as late as possible: pinning then overlaps earlier batches.
    std::function<Buffers()> make_buffers;
    Progress progress;
    std::function<void(const Progress&)> report;
  };

  Window(Job& job, Setup setup) : job_(job), setup_(std::move(setup)) { report(); }

  /// Waits for room for a batch of `items`. Tasks submitted until the next call belong to it.
  const Buffers& next(std::size_t items) {
    Buffers buffers = in_flight_.size() < setup_.depth ? setup_.make_buffers() : retire_oldest();
    in_flight_.push_back({std::move(buffers), job_.begin_group(), items});
    return in_flight_.back().buffers;
  }

  /// Waits for every batch and frees the buffers.
  void drain() {
    std::deque<Buffers> finished;
    while (!in_flight_.empty()) finished.push_back(retire_oldest());
  }

 private:
  struct Batch {
    Buffers buffers;
    std::size_t group;
    std::size_t items;
  };

  Buffers retire_oldest() {
    job_.wait_for_group(in_flight_.front().group);
    Batch batch = std::move(in_flight_.front());
    in_flight_.pop_front();
    setup_.progress.done += batch.items;
    report();
    return std::move(batch.buffers);
  }

  void report() const {
    if (setup_.report) setup_.report(setup_.progress);
  }

  Job& job_;
  Setup setup_;
  std::deque<Batch> in_flight_;
};

}  // namespace asterism::runtime
