#include "codelets/backproject/project.hpp"
#include "runtime/cuda/cuda_worker.hpp"

namespace asterism::backproject {

void copy_voxels(const float* from, std::size_t count, float* to, runtime::CudaWorker& worker) {
  runtime::check_cuda(
      cudaMemcpyAsync(to, from, count * sizeof(float), cudaMemcpyDeviceToDevice, worker.stream()),
      "copying slices");
}

}  // namespace asterism::backproject
