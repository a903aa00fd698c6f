#include "runtime/gpu.hpp"

#include <starpu.h>

#include "runtime/cuda_worker.hpp"

namespace asterism::runtime {
namespace {

cudaDeviceProp properties_of(int device) {
  cudaDeviceProp properties{};
  check_cuda(cudaGetDeviceProperties(&properties, device), "reading the GPU's properties");
  return properties;
}

}  // namespace

std::vector<std::string> visible_gpus() {
  int count = 0;
  if (cudaGetDeviceCount(&count) != cudaSuccess) {
    cudaGetLastError();
    return {};
  }
  std::vector<std::string> names;
  names.reserve(static_cast<std::size_t>(count));
  for (int device = 0; device < count; ++device) names.emplace_back(properties_of(device).name);
  return names;
}

GpuMemory gpu_memory_of(int device) {
  GpuMemory memory{};
  cudaError_t status = cudaSetDevice(device);
  if (status == cudaSuccess) status = cudaMemGetInfo(&memory.free, &memory.total);
  if (status == cudaErrorMemoryAllocation) return {properties_of(device).totalGlobalMem, 0};
  check_cuda(status, "opening the GPU");
  return memory;
}

bool pin_memory(void* memory, std::size_t bytes) {
  // The calling thread would otherwise open device 0, which this run may have to leave alone.
  int previous = 0;
  cudaGetDevice(&previous);
  const int ours = starpu_worker_get_devid(starpu_worker_get_by_type(STARPU_CUDA_WORKER, 0));
  if (ours != previous) cudaSetDevice(ours);
  if (cudaHostRegister(memory, bytes, cudaHostRegisterPortable) == cudaSuccess) return true;
  cudaGetLastError();
  return false;
}

void unpin_memory(void* memory) { cudaHostUnregister(memory); }

std::shared_ptr<CudaWorker> make_cuda_worker(int worker_id) {
  return std::make_shared<CudaWorker>(starpu_worker_get_devid(worker_id),
                                      starpu_cuda_get_local_stream());
}

}  // namespace asterism::runtime
