#include "runtime/tasks/job.hpp"

#include "base/cancellation.hpp"
#include "base/host_device.hpp"

namespace asterism::runtime {
namespace {

/// The task that pins an array. Most of that time is the allocation of its pages, which the driver
/// would do on one core.
struct PinTask {
  static constexpr Codelet codelet{
      .name = "memory_pin", .version = 1, .unit = "byte", .has_cuda = false};

  const Handle* handle;

  [[nodiscard]] std::vector<Access> accesses() const { return {{handle, Mode::update}}; }
  [[nodiscard]] double work() const { return static_cast<double>(handle->bytes()); }

  void run(const CpuContext& on) const {
    constexpr std::size_t piece = std::size_t{4} << 20U;
    constexpr std::size_t page = 4096;
    const std::size_t pieces = divide_up(handle->bytes(), piece);
    auto& done = on.team.common<std::atomic<std::size_t>>();
    on.team.share(pieces, [&](std::size_t i) {
      const std::span bytes = handle->home().as<unsigned char>();
      for (std::size_t at = i * piece; at < std::min((i + 1) * piece, handle->bytes()); at += page)
        std::atomic_ref(bytes[at]).fetch_or(0);
      if (++done == pieces) handle->pin();
    });
  }
};

}  // namespace

Job::Job(Engine& engine, TaskStats& stats, const PlacementOverrides& overrides)
    : engine_(engine), session_(engine.session()), stats_(stats), overrides_(overrides) {}

bool Job::keep_on(const Device& device) {
  const int index = machine().gpu_index(device.number);
  if (device.kind != DeviceKind::cuda || index == std::ssize(machine().gpus) ||
      overrides_.device == DeviceKind::cpu || overrides_.gpu.value_or(index) != index)
    return false;
  overrides_.device = DeviceKind::cuda;
  overrides_.gpu = index;
  return true;
}

void Job::cancel() {
  failed_ = true;
  std::unique_lock lock(mutex_);
  group_ended_.wait(lock, [&] { return unfinished_.empty(); });
}

const Predictions& Job::predictions_for(const Codelet& codelet) {
  const auto [entry, is_new] = predictions_.try_emplace(&codelet);
  if (is_new) {
    PlacementOverrides on_any_device = overrides_;
    on_any_device.device.reset();
    for (const Placement& placement : placements_of(codelet, machine(), on_any_device)) {
      CostCurve curve = engine_.models().curve(codelet, machine(), placement);
      if (!curve.empty()) entry->second.emplace(placement, std::move(curve));
    }
  }
  return entry->second;
}

void Job::submit_erased(std::unique_ptr<AnyTask> task,
                        const std::optional<ConsumerHint>& consumer) {
  for (const Access& access : task->accesses) {
    if (access.handle->takes_pinning()) submit(PinTask{access.handle});
  }
  const Predictions& predictions = predictions_for(task->codelet);
  // Cores that are this much slower would add little, and would draw the sums across the bus.
  bool stays_on_gpu = task->accumulates() && are_cores_hopeless(predictions, task->work);
  TransferPenalty penalty;
  if (consumer) {
    double written = 0;
    double updated = 0;
    for (const Access& access : task->accesses) {
      if (access.mode == Mode::write) written += access.handle->transfer_seconds();
      if (access.mode == Mode::update) updated += access.handle->transfer_seconds();
    }
    const Predictions& of_consumer = predictions_for(*consumer->codelet);
    penalty = transfer_penalty(of_consumer, consumer->work, written);
    stays_on_gpu = stays_on_gpu || belongs_on_gpu(predictions, task->work, of_consumer,
                                                  consumer->work, written + 2 * updated);
  }
  PlacementOverrides overrides = overrides_;
  if (!overrides.device && stays_on_gpu) overrides.device = DeviceKind::cuda;
  {
    const std::lock_guard lock(mutex_);
    ++unfinished_[group_];
  }
  try {
    dispatch(session_, {std::move(task), group_, overrides, predictions, penalty, *this});
  } catch (...) {
    const std::lock_guard lock(mutex_);
    leave_group(group_);
    throw;
  }
}

void Job::wait_until(const std::function<bool()>& is_done) {
  constexpr std::chrono::milliseconds between_questions(20);
  for (;;) {
    // As a failure, so that the tasks that are left do nothing.
    try {
      Cancellation::check();
    } catch (...) {
      task_failed(std::current_exception());
    }
    std::unique_lock lock(mutex_);
    if (!group_ended_.wait_for(lock, between_questions, is_done)) continue;
    if (error_) std::rethrow_exception(error_);
    return;
  }
}

void Job::wait_for_group(std::size_t group) {
  wait_until([&] { return !unfinished_.contains(group); });
}

void Job::wait() {
  wait_until([&] { return unfinished_.empty(); });
}

void Job::parallel_for(std::size_t count, const std::function<void(std::size_t)>& body) {
  wait();
  const PauseWorkers pause;
  engine_.parallel_for(count, body);
}

void Job::task_failed(std::exception_ptr error) {
  const std::lock_guard lock(mutex_);
  if (!error_) error_ = std::move(error);
  failed_ = true;
}

void Job::task_ended(const AnyTask& task, std::size_t group, const TaskRecord& record) {
  const std::lock_guard lock(mutex_);
  if (!failed_) stats_.record(task, record);
  leave_group(group);
}

// With the mutex held, so that the Job cannot be destroyed before the notification.
void Job::leave_group(std::size_t group) {
  if (--unfinished_[group] > 0) return;
  unfinished_.erase(group);
  group_ended_.notify_all();
}

}  // namespace asterism::runtime
