#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "asterism/runtime.hpp"
#include "runtime/cuda/gpu_choice.hpp"
#include "runtime/machine/environment.hpp"
#include "runtime/machine/host.hpp"
#include "runtime/machine/machine.hpp"

namespace asterism::runtime {

/// The team sizes worth offering to the scheduler, largest first; single workers are not listed.
/// They are few, because each must be calibrated.
std::vector<int> choose_team_sizes(int cpu_workers, const Environment& environment);

/// Divides StarPU's CPU workers into as many teams of each size as fit.
void form_teams(const std::vector<int>& sizes);

/// The sizes that StarPU can run a task at, ascending.
std::vector<int> existing_team_sizes();

class CudaWorker;

/// A session of StarPU. If Asterism started it, its workers sleep unless a ResumeWorkers exists.
class StarpuSession {
 public:
  struct Setup {
    const RuntimeOptions& options;
    const Environment& environment;
    const Host& host;
    /// Only called if StarPU is not running yet.
    std::function<GpuChoice()> choose_gpus;
  };

  explicit StarpuSession(const Setup& setup);

  [[nodiscard]] const Machine& machine() const { return machine_; }

  /// Only from the thread of that worker.
  CudaWorker& cuda_worker(int worker_id);

 private:
  struct Running;
  static std::shared_ptr<Running> join(const Setup& setup);

  std::shared_ptr<Running> running_;
  Machine machine_;
  /// Last, because they need StarPU running.
  std::vector<std::shared_ptr<CudaWorker>> cuda_workers_;
};

bool is_starpu_running();

void pause_workers();
void resume_workers();

/// A guard that changes the state of the workers while it lives.
template <void (*change)(), void (*undo)()>
struct WorkerGuard {
  WorkerGuard() { change(); }
  ~WorkerGuard() { undo(); }
  WorkerGuard(const WorkerGuard&) = delete;
  WorkerGuard& operator=(const WorkerGuard&) = delete;
};

/// Keeps StarPU's workers polling for tasks.
using ResumeWorkers = WorkerGuard<resume_workers, pause_workers>;
/// Cancels one ResumeWorkers, to leave the cores to other threads.
using PauseWorkers = WorkerGuard<pause_workers, resume_workers>;

/// The CPU workers that the options, the variables and the host's limits allow beside `gpus` GPUs.
int count_cpu_workers(const RuntimeOptions& options, const Environment& environment,
                      const Host& host, int gpus);

}  // namespace asterism::runtime
