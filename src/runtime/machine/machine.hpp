#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <string>
#include <vector>

#include "runtime/tasks/placement.hpp"

namespace asterism::runtime {

/// A GPU that has a StarPU worker.
struct Gpu {
  int device_number = 0;
  std::string name;
  /// What StarPU may allocate on it.
  std::size_t memory = 0;
  double bus_bytes_per_second = 1e10;
  /// What opening it took this process.
  double start_seconds = 0;
};

/// The workers that StarPU runs.
struct Machine {
  std::string cpu_name;
  std::string simd;
  int cpu_workers = 0;
  /// Ascending; starts with 1 unless there is no CPU worker.
  std::vector<int> team_sizes;
  std::vector<Gpu> gpus;
  std::string scheduler;
  /// Why GPUs were left out.
  std::vector<std::string> warnings;
  /// CUDA's reason, where there may simply be none.
  std::string why_no_gpu;

  [[nodiscard]] bool scheduler_uses_models() const {
    return scheduler.find("heft") != std::string::npos || scheduler.starts_with("dm");
  }

  /// Of the GPU that has least; infinite without one.
  [[nodiscard]] double gpu_memory() const {
    double least = HUGE_VAL;
    for (const Gpu& gpu : gpus) least = std::min(least, static_cast<double>(gpu.memory));
    return least;
  }

  /// To all GPUs together.
  [[nodiscard]] double bus_bytes_per_second() const {
    double sum = 0;
    for (const Gpu& gpu : gpus) sum += gpu.bus_bytes_per_second;
    return sum;
  }

  /// Index into `gpus` of the GPU with this CUDA device number; their count if there is none.
  [[nodiscard]] int gpu_index(int device_number) const {
    const auto found = std::ranges::find(gpus, device_number, &Gpu::device_number);
    return static_cast<int>(found - gpus.begin());
  }
};

}  // namespace asterism::runtime
