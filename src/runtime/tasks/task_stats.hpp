#pragma once

#include <map>
#include <mutex>
#include <vector>

#include "runtime/starpu/dispatcher.hpp"

namespace asterism::runtime {

/// The statistics of a job's tasks. Their size does not grow with the number of tasks unless events
/// are kept.
class TaskStats {
 public:
  struct Row {
    const Codelet* codelet = nullptr;
    Placement placement;
    std::size_t count = 0;
    double seconds = 0;
    /// 0 without a model.
    double predicted_seconds = 0;
    double work = 0;
    /// The first few timings of each size class.
    std::map<int, std::vector<Timing>> samples;

    /// The median of each size class that has enough samples to outvote a cold start.
    [[nodiscard]] std::vector<Timing> typical_timings() const;
  };

  struct Event {
    const Codelet* codelet;
    TaskRecord record;
  };

  explicit TaskStats(bool keep_events = false) : keep_events_(keep_events) {}

  /// Several jobs may call it at once.
  void record(const AnyTask& task, const TaskRecord& record);

  /// By codelet name, then placement.
  [[nodiscard]] std::vector<Row> rows() const;
  [[nodiscard]] const std::vector<Event>& events() const { return events_; }

 private:
  bool keep_events_;
  std::mutex mutex_;
  std::map<std::pair<std::string_view, Placement>, Row> rows_;
  std::vector<Event> events_;
};

}  // namespace asterism::runtime
