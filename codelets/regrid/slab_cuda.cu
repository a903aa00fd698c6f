#include "codelets/regrid/slab.hpp"
#include "runtime/cuda/cuda_worker.hpp"

namespace asterism::regrid {
namespace {

__global__ void average_voxels(Averaging averaging) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < averaging.count) averaging.average(i);
}

}  // namespace

void average(const Averaging& averaging, runtime::CudaWorker& worker) {
  constexpr unsigned threads = 256;
  const auto blocks = static_cast<unsigned>(divide_up<std::size_t>(averaging.count, threads));
  average_voxels<<<blocks, threads, 0, worker.stream()>>>(averaging);
  runtime::check_cuda(cudaGetLastError(), "averaging a slab");
}

}  // namespace asterism::regrid
