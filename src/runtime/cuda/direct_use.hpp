#pragma once

#include <memory>

#include "runtime/cuda/cuda_worker.hpp"
#include "runtime/cuda/gpu.hpp"

namespace asterism::runtime {

/// For work on a GPU outside any task. Calls `body` with that many bytes of the GPU's memory, on a
/// thread of its own, and waits for what it has queued on cudaStreamPerThread.
template <class Body>
void use_gpu_directly(int device, std::size_t scratch_bytes, Body body) {
  off_callers_thread([&] {
    check_cuda(cudaSetDevice(device), "opening a GPU");
    void* scratch = nullptr;
    if (scratch_bytes > 0) check_cuda(cudaMalloc(&scratch, scratch_bytes), "allocating GPU memory");
    const std::unique_ptr<void, cudaError_t (*)(void*)> freed(scratch, cudaFree);
    body(scratch);
    check_cuda(cudaGetLastError(), "starting a kernel");
    check_cuda(cudaStreamSynchronize(cudaStreamPerThread), "waiting for a GPU");
  });
}

}  // namespace asterism::runtime
