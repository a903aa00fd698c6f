#pragma once

#include <vector>

#include "runtime/environment.hpp"

namespace asterism::runtime {

/// Keeps StarPU within the memory that these GPUs have free, and within this rank's part if
/// `sharers` use each. Throws RunError for a GPU that is all but full.
void limit_gpu_memory(const Environment& environment, const std::vector<int>& devices, int sharers,
                      ScopedVariables& variables);

}  // namespace asterism::runtime
