#pragma once

#include <memory>
#include <vector>

#include "asterism/runtime.hpp"
#include "runtime/cache_folder.hpp"
#include "runtime/environment.hpp"
#include "runtime/host.hpp"
#include "runtime/machine.hpp"

namespace asterism::runtime {

/// The use of StarPU. If Asterism started it, its workers sleep unless an Awake exists.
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
