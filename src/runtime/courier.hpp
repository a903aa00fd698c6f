#pragma once

#include <deque>
#include <future>
#include <thread>

#include "runtime/run.hpp"

namespace asterism::runtime {

/// Brings finished arrays from every rank to the first, which writes them. No caller waits: a task
/// that overwrites an array waits by itself until that has left.
class Courier {
 public:
  /// Submits the CPU tasks that read the array, on the first rank and from either of two threads.
  using Recipient = std::function<void(Job&, const std::string& label, const Handle* array)>;

  Courier(Run& run, Job& job, Recipient recipient);
  ~Courier();
  Courier(const Courier&) = delete;
  Courier& operator=(const Courier&) = delete;

  /// The first `count` elements, as the tasks submitted so far leave them. `label` is not empty.
  template <class T>
  void deliver(std::string label, Ref<T> array, std::size_t count) {
    deliver(std::move(label), array.handle, count * sizeof(T));
  }

  /// Waits for the job's tasks, and for all that this rank has to send or to write.
  void finish();

 private:
  struct Parcel {
    std::string label;
    /// Null after the last.
    const Handle* array;
    std::size_t bytes;
    std::future<void> held;
  };

  void deliver(std::string label, const Handle* array, std::size_t bytes);
  void queue(Parcel parcel);
  void send_all();
  void collect_all();

  Run& run_;
  Job& job_;
  Recipient recipient_;
  std::mutex mutex_;
  std::condition_variable queued_;
  std::deque<Parcel> parcels_;
  std::future<void> carrier_;
};

}  // namespace asterism::runtime
