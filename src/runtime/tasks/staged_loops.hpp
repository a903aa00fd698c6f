#pragma once

#include <thread>

#include "runtime/tasks/team.hpp"

namespace asterism::runtime {

/// The replacement for Team::share in a task whose loops each need the results of the one before.
/// Members wait for items to be done, and not for each other, so one that never comes, because the
/// job has failed, holds up nobody. Nothing may throw between the first stage and the last.
class StagedLoops {
 public:
  explicit StagedLoops(const Team& team) : shared_(*team.shared_), item_(team.claim()) {}

  /// Every member makes the same calls. `body(i)` runs once for each i below `count`.
  template <class Body>
  void share(int count, Body&& body) {
    const std::size_t start = end_;
    end_ += static_cast<std::size_t>(count);
    for (; item_ < end_; item_ = shared_.next_item.fetch_add(1, std::memory_order_relaxed)) {
      wait_for(start);
      body(static_cast<int>(item_ - start));
      shared_.items_done.fetch_add(1, std::memory_order_release);
    }
  }

 private:
  // Stages last microseconds, which is too short to sleep through.
  void wait_for(std::size_t items) const {
    constexpr int patience = 4096;
    for (int looks = 0; shared_.items_done.load(std::memory_order_acquire) < items;) {
      if (looks < patience) {
        ++looks;
      } else {
        std::this_thread::yield();
      }
    }
  }

  Team::Shared& shared_;
  std::size_t item_;
  std::size_t end_ = 0;
};

}  // namespace asterism::runtime
