#pragma once

#include <cuda_runtime_api.h>

// A kernel that does nothing, and is compiled as all others are.

namespace asterism::runtime {

/// The least compute capability that the kernels are compiled for, as in 75.
int least_compute_capability();

/// Fails if the current device, or its driver, cannot run them.
cudaError_t load_trial_kernel();

}  // namespace asterism::runtime
