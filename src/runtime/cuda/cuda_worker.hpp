#pragma once

#include <cuda_runtime_api.h>
#include <cufft.h>

#include <cstddef>
#include <map>
#include <memory>
#include <tuple>

#include "runtime/cuda/gpu.hpp"

namespace asterism::runtime {

/// Throws RunError, naming what was being done.
void check_cuda(cudaError_t status, const char* action);

/// The state of a GPU's worker, which CUDA kernels need besides their arrays: a stream, scratch
/// memory and FFT plans.
class CudaWorker {
 public:
  /// Scratch that kernels should stay within: it fits a large L2 cache, and the tenth of a GPU's
  /// memory that StarPU leaves free.
  static constexpr std::size_t workspace_budget = std::size_t{32} << 20U;

  CudaWorker(int device, cudaStream_t stream) : device_(device), stream_(stream) {}
  ~CudaWorker();
  CudaWorker(const CudaWorker&) = delete;
  CudaWorker& operator=(const CudaWorker&) = delete;

  [[nodiscard]] cudaStream_t stream() const { return stream_; }

  /// Device memory, valid for the work queued before the next call.
  template <class T>
  T* workspace(std::size_t count) {
    return static_cast<T*>(reserve(count * sizeof(T)));
  }

  /// Queues the unnormalised transform, in place, of complex images; lines have a height of 1.
  void transform(cufftComplex* images, int height, int width, int count, int direction);

 private:
  void* reserve(std::size_t bytes);
  cufftHandle plan(int height, int width, int count);

  int device_;
  cudaStream_t stream_;
  void* workspace_ = nullptr;
  std::size_t workspace_bytes_ = 0;
  std::map<std::tuple<int, int, int>, cufftHandle> plans_;
  cufftResult (*destroy_plan_)(cufftHandle) = nullptr;
};

// A kernel that does nothing, and is compiled as all others are.

/// The least compute capability that the kernels are compiled for, as in 75.
int least_compute_capability();

/// Fails if the current device, or its driver, cannot run them.
cudaError_t load_trial_kernel();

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
