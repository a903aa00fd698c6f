#pragma once

#include <deque>
#include <future>

#include "runtime/run/run.hpp"

namespace asterism::pipeline {

/// The end of a round in which every rank makes whole parts of the result. It takes finished arrays
/// to rank 0, which writes them. No caller waits: a task that overwrites an array waits by itself
/// until the array has left.
class RootGather {
 public:
  /// Submits the CPU tasks that read the array, on the first rank and from either of two threads.
  using OnArrival =
      std::function<void(runtime::Job&, const std::string& label, const runtime::Handle* array)>;

  RootGather(runtime::Run& run, runtime::Job& job, OnArrival on_arrival);
  ~RootGather();

  /// The first `count` elements, as the tasks submitted so far leave them. `label` is not empty.
  template <class T>
  void deliver(std::string label, runtime::Ref<T> array, std::size_t count) {
    if (run_.ranks().is_root()) return on_arrival_(job_, label, array.handle);
    queue({std::move(label), array.handle, count * sizeof(T), array.handle->hold()});
  }

  /// Waits for the job's tasks, and for all that this rank has to send or to write.
  void finish();

 private:
  /// An array that waits to be sent.
  struct PendingArray {
    std::string label;
    /// Null after the last.
    const runtime::Handle* array;
    std::size_t bytes;
    std::future<void> held;
  };

  void queue(PendingArray pending);
  void send_all();
  void collect_all();

  runtime::Run& run_;
  runtime::Job& job_;
  OnArrival on_arrival_;
  std::mutex mutex_;
  std::condition_variable queued_;
  std::deque<PendingArray> pending_;
  std::future<void> thread_;
};

}  // namespace asterism::pipeline
