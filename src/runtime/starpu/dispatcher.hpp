#pragma once

#include <exception>
#include <memory>
#include <vector>

#include "runtime/starpu/starpu_session.hpp"
#include "runtime/tasks/consumer_hint.hpp"
#include "runtime/tasks/task.hpp"

namespace asterism::runtime {

/// The record of where and when a task ran.
struct TaskRecord {
  Placement placement;
  std::vector<int> workers;
  /// Seconds since StarPU started.
  double start = 0;
  double end = 0;
  /// Of that placement; 0 without a model.
  double predicted_seconds = 0;
};

/// A listener that hears from tasks, on the workers' threads.
class TaskListener {
 public:
  virtual ~TaskListener() = default;
  /// Once true, the remaining tasks do nothing.
  [[nodiscard]] virtual bool has_failed() const = 0;
  virtual void task_failed(std::exception_ptr error) = 0;
  /// The last use of the listener by this task.
  virtual void task_ended(const AnyTask& task, std::size_t group, const TaskRecord& record) = 0;
};

/// A task, with all that is needed to place it and to report its end.
struct Submission {
  std::unique_ptr<AnyTask> task;
  std::size_t group;
  PlacementOverrides overrides;
  const Predictions& predictions;
  TransferPenalty penalty;
  TaskListener& listener;
};

/// Turns the task into one of StarPU's, with a codelet and a model, and submits that.
void dispatch(StarpuSession& session, Submission submission);

/// Every placement of the codelet that the machine has and the limits allow.
std::vector<Placement> placements_of(const Codelet& codelet, const Machine& machine,
                                     const PlacementOverrides& overrides);

}  // namespace asterism::runtime
