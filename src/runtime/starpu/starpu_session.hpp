#pragma once

#include <memory>
#include <vector>

#include "asterism/runtime.hpp"
#include "runtime/machine/environment.hpp"
#include "runtime/machine/host.hpp"
#include "runtime/machine/machine.hpp"
#include "runtime/models/cache_folder.hpp"

namespace asterism::runtime {

/// A session of StarPU. If Asterism started it, its workers sleep unless a ResumeWorkers exists.
class StarpuSession {
 public:
  struct Setup {
    const RuntimeOptions& options;
    const Environment& environment;
    const Host& host;
    const CacheFolder& cache;
  };

  explicit StarpuSession(const Setup& setup);

  [[nodiscard]] const Machine& machine() const { return machine_; }

  /// Index into Machine::gpus of the GPU with this CUDA device number.
  [[nodiscard]] int gpu_index(int device_number) const;

 private:
  struct Running;
  static std::shared_ptr<Running> join(const Setup& setup);

  std::shared_ptr<Running> running_;
  Machine machine_;
};

/// A guard that keeps StarPU's workers polling for tasks.
class ResumeWorkers {
 public:
  ResumeWorkers();
  ~ResumeWorkers();
  ResumeWorkers(const ResumeWorkers&) = delete;
  ResumeWorkers& operator=(const ResumeWorkers&) = delete;
};

/// A guard that cancels one ResumeWorkers, to leave the cores to other threads.
class PauseWorkers {
 public:
  PauseWorkers();
  ~PauseWorkers();
  PauseWorkers(const PauseWorkers&) = delete;
  PauseWorkers& operator=(const PauseWorkers&) = delete;
};

/// The CPU workers that the options, the variables and the host's limits allow beside `gpus` GPUs.
int count_cpu_workers(const RuntimeOptions& options, const Environment& environment,
                      const Host& host, int gpus);

}  // namespace asterism::runtime
