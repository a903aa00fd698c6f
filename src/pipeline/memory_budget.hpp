#pragma once

#include <algorithm>

#include "runtime/run/run.hpp"

namespace asterism::pipeline {

inline constexpr double mebibyte = 1 << 20;

/// The bytes that a plan may spend, which are the same on all ranks.
struct MemoryBudget {
  /// What the program, its libraries and the workers' scratch take.
  static constexpr double program = 64 * mebibyte;
  /// StarPU counts an array's elements in 32 bits.
  static constexpr double most_elements = 4e9;

  explicit MemoryBudget(const runtime::Resources& resources)
      : host(static_cast<double>(resources.memory)), gpu(resources.machine.gpu_memory()) {}

  /// What is left on the host, less a tenth that is kept for what no plan counts. It is never
  /// negative, although a job that just fits leaves less than that tenth.
  [[nodiscard]] double left_beside(double bytes) const { return std::max(0.9 * host - bytes, 0.0); }

  double host;
  /// Of the GPU that has least; infinite without one.
  double gpu;
};

}  // namespace asterism::pipeline
