#include "runtime/cuda/cuda_worker.hpp"

#include <algorithm>
#include <array>

#include "base/fail.hpp"
#include "runtime/cuda/cufft_library.hpp"

namespace asterism::runtime {
namespace {

void check_cufft(cufftResult status, const char* action) {
  if (status == CUFFT_ALLOC_FAILED) fail_run("the GPU ran out of memory while {}", action);
  if (status != CUFFT_SUCCESS)
    fail_run("cuFFT error {} while {}", static_cast<int>(status), action);
}

}  // namespace

void check_cuda(cudaError_t status, const char* action) {
  if (status == cudaSuccess) return;
  cudaGetLastError();
  fail_run("CUDA failed while {}: {}", action, cudaGetErrorString(status));
}

CudaWorker::~CudaWorker() {
  cudaSetDevice(device_);
  for (const auto& [shape, handle] : plans_) destroy_plan_(handle);
  cudaFree(workspace_);
}

void* CudaWorker::reserve(std::size_t bytes) {
  if (bytes > workspace_bytes_) {
    check_cuda(cudaStreamSynchronize(stream_), "finishing earlier work");
    cudaFree(workspace_);
    workspace_ = nullptr;
    workspace_bytes_ = 0;
    bytes = std::max(bytes, workspace_budget);
    check_cuda(cudaMalloc(&workspace_, bytes), "allocating scratch memory");
    workspace_bytes_ = bytes;
  }
  return workspace_;
}

cufftHandle CudaWorker::plan(int height, int width, int count) {
  const std::tuple shape(height, width, count);
  if (const auto found = plans_.find(shape); found != plans_.end()) return found->second;

  cufftHandle handle{};
  std::array<int, 2> sizes = {height, width};
  const std::size_t rank = height > 1 ? 2 : 1;
  check_cufft(cufft().plan_many(&handle, static_cast<int>(rank), &sizes[2 - rank], nullptr, 1, 0,
                                nullptr, 1, 0, CUFFT_C2C, count),
              "planning a transform");
  destroy_plan_ = cufft().destroy;
  plans_.emplace(shape, handle);
  check_cufft(cufft().set_stream(handle, stream_), "planning a transform");
  // cuFFT may upload a plan's tables on the default stream, for which the worker's does not wait.
  check_cuda(cudaStreamSynchronize(cudaStreamLegacy), "planning a transform");
  return handle;
}

void CudaWorker::transform(cufftComplex* images, int height, int width, int count, int direction) {
  check_cufft(cufft().complex_to_complex(plan(height, width, count), images, images, direction),
              "transforming");
}

}  // namespace asterism::runtime
