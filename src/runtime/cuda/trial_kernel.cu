#include "runtime/cuda/cuda_worker.hpp"

namespace asterism::runtime {
namespace {

__global__ void trial_kernel() {}

}  // namespace

int least_compute_capability() {
  // nvcc lists them in ascending order, as in 750.
  constexpr int architectures[] = {__CUDA_ARCH_LIST__};
  return architectures[0] / 10;
}

cudaError_t load_trial_kernel() {
  cudaFuncAttributes attributes{};
  return cudaFuncGetAttributes(&attributes, trial_kernel);
}

}  // namespace asterism::runtime
