#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <mutex>

namespace asterism::runtime {

/// One member's view of the CPU workers that run a task together. Every member calls the kernel.
class Team {
 public:
  struct Shared {
    std::atomic<std::size_t> next_item{0};
    std::atomic<std::size_t> items_done{0};
    std::mutex mutex;
    std::shared_ptr<void> common;
  };

  Team(int rank, int size, Shared& shared) : rank_(rank), size_(size), shared_(&shared) {}

  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int size() const { return size_; }

  /// Calls `body(i)` for each i below `count` on whichever member is free. Once for each task.
  template <class Body>
  void share(std::size_t count, Body&& body) const {
    for (std::size_t i = claim(); i < count; i = claim()) body(i);
  }

  /// For merging a member's partial result into the task's.
  [[nodiscard]] std::unique_lock<std::mutex> lock() const {
    return std::unique_lock(shared_->mutex);
  }

  /// The task's one T, which the first member to ask makes from these arguments.
  template <class T, class... Arguments>
  T& common(const Arguments&... arguments) const {
    const std::lock_guard guard(shared_->mutex);
    if (!shared_->common) shared_->common = std::make_shared<T>(arguments...);
    return *static_cast<T*>(shared_->common.get());
  }

 private:
  friend class StagedLoops;

  [[nodiscard]] std::size_t claim() const {
    return shared_->next_item.fetch_add(1, std::memory_order_relaxed);
  }

  int rank_;
  int size_;
  Shared* shared_;
};

}  // namespace asterism::runtime
