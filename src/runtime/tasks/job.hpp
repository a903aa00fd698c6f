#pragma once

#include <atomic>
#include <condition_variable>
#include <map>
#include <memory>
#include <mutex>

#include "runtime/run/engine.hpp"
#include "runtime/tasks/task.hpp"
#include "runtime/tasks/task_stats.hpp"

namespace asterism::runtime {

/// The tasks of one operation. The first error in any of them makes the rest do nothing, and is
/// rethrown by the next wait. Only one thread may use a Job.
class Job final : private TaskListener {
 public:
  Job(Engine& engine, TaskStats& stats) : Job(engine, stats, engine.environment().overrides) {}
  Job(Engine& engine, TaskStats& stats, const PlacementOverrides& overrides);
  ~Job() override { cancel(); }

  [[nodiscard]] Engine& engine() const { return engine_; }
  [[nodiscard]] const Machine& machine() const { return session_.machine(); }

  /// They hold for the tasks that are submitted afterwards.
  [[nodiscard]] PlacementOverrides& overrides() { return overrides_; }

  /// If the device is a GPU that the job may use, keeps all further tasks that can run there on it,
  /// so that a caller's array on that GPU does not cross the bus. Says whether it is.
  bool keep_on(const Device& device);

  template <Task T>
  void submit(T task, const std::optional<ConsumerHint>& consumer = {}) {
    submit_erased(std::make_unique<TypedTask<T>>(std::move(task)), consumer);
  }

  /// Tasks submitted from now on belong to a new group, whose number is returned.
  std::size_t begin_group() { return ++group_; }
  void wait_for_group(std::size_t group);
  void wait();

  /// Makes the tasks that have not started do nothing, and waits for all.
  void cancel();

  /// From any thread.
  [[nodiscard]] bool has_failed() const override { return failed_; }

  /// Waits for all tasks, then runs Engine::parallel_for while the workers sleep.
  void parallel_for(std::size_t count, const std::function<void(std::size_t)>& body);

 private:
  /// `is_done` is called with the mutex held.
  void wait_until(const std::function<bool()>& is_done);
  void submit_erased(std::unique_ptr<AnyTask> task, const std::optional<ConsumerHint>& consumer);
  const Predictions& predictions_for(const Codelet& codelet);

  void task_failed(std::exception_ptr error) override;
  void task_ended(const AnyTask& task, std::size_t group, const TaskRecord& record) override;
  void leave_group(std::size_t group);

  Engine& engine_;
  StarpuSession& session_;
  ResumeWorkers resume_;
  TaskStats& stats_;
  PlacementOverrides overrides_;
  std::map<const Codelet*, Predictions> predictions_;
  std::size_t group_ = 0;

  std::atomic<bool> failed_ = false;
  std::mutex mutex_;
  std::condition_variable group_ended_;
  std::map<std::size_t, std::size_t> unfinished_;
  std::exception_ptr error_;
};

/// A scope whose tasks run on one kind of device if they can, and as one variant if it is given.
class OnDevice {
 public:
  OnDevice(Job& job, DeviceKind device, std::optional<Variant> variant = {})
      : job_(job), before_(job.overrides()) {
    job.overrides().device = device;
    if (variant) job.overrides().variant = variant;
  }
  ~OnDevice() { job_.overrides() = before_; }
  OnDevice(const OnDevice&) = delete;
  OnDevice& operator=(const OnDevice&) = delete;

 private:
  Job& job_;
  PlacementOverrides before_;
};

}  // namespace asterism::runtime
