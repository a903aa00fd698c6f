#include "runtime/tasks/task_stats.hpp"

#include <algorithm>

namespace asterism::runtime {
namespace {

constexpr std::size_t fewest_samples = 3;
constexpr std::size_t most_samples = 63;

}  // namespace

std::vector<Timing> TaskStats::Row::typical_timings() const {
  std::vector<Timing> medians;
  for (auto [size_class, timings] : samples) {
    if (timings.size() < fewest_samples) continue;
    std::ranges::sort(timings, {}, &Timing::seconds_per_unit);
    medians.push_back(timings[(timings.size() - 1) / 2]);
    medians.back().samples = static_cast<int>(timings.size());
  }
  return medians;
}

void TaskStats::record(const AnyTask& task, const TaskRecord& record) {
  const std::lock_guard lock(mutex_);
  Row& row = rows_[{task.codelet.name, record.placement}];
  const double seconds = record.end - record.start;
  row.codelet = &task.codelet;
  row.placement = record.placement;
  row.count += 1;
  row.seconds += seconds;
  row.predicted_seconds += record.predicted_seconds;
  row.work += task.work;
  if (task.work >= 1 && seconds > 0) {
    std::vector<Timing>& timings = row.samples[CostCurve::size_class(task.work)];
    if (timings.size() < most_samples) timings.push_back({task.work, seconds, 1});
  }
  if (keep_events_) events_.push_back({&task.codelet, record});
}

std::vector<TaskStats::Row> TaskStats::rows() const {
  std::vector<Row> rows;
  rows.reserve(rows_.size());
  for (const auto& [key, row] : rows_) rows.push_back(row);
  return rows;
}

}  // namespace asterism::runtime
