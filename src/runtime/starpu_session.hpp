#pragma once

#include <vector>

#include "asterism/runtime.hpp"
#include "runtime/cache_folder.hpp"
#include "runtime/environment.hpp"
#include "runtime/host.hpp"
#include "runtime/machine.hpp"

namespace asterism::runtime {

/// StarPU, from start-up to shutdown. Its workers sleep unless an Awake exists.
class StarpuSession {
 public:
  struct Setup {
    const RuntimeOptions& options;
    const Environment& environment;
    const Host& host;
    const CacheFolder& cache;
    bool use_gpus;
  };

  explicit StarpuSession(const Setup& setup);

  [[nodiscard]] const Machine& machine() const { return machine_; }

  /// Index into Machine::gpus of the GPU with this CUDA device number.
  [[nodiscard]] int gpu_index(int device_number) const;

 private:
  struct Running {
    explicit Running(const Setup& setup);
    ~Running();
    Running(const Running&) = delete;
    Running& operator=(const Running&) = delete;
  };

  Running running_;
  Machine machine_;
};

/// Keeps StarPU's workers polling for tasks.
class Awake {
 public:
  Awake();
  ~Awake();
  Awake(const Awake&) = delete;
  Awake& operator=(const Awake&) = delete;
};

/// Cancels one Awake, to leave the cores to other threads.
class Asleep {
 public:
  Asleep();
  ~Asleep();
  Asleep(const Asleep&) = delete;
  Asleep& operator=(const Asleep&) = delete;
};

/// The CPU workers that the options, the variables and the host's limits allow beside `gpus` GPUs.
int count_cpu_workers(const RuntimeOptions& options, const Environment& environment,
                      const Host& host, int gpus);

}  // namespace asterism::runtime
