#include "support/caller_memory.hpp"

#include <atomic>

#ifdef ASTERISM_WITH_CUDA
#include <cuda_runtime_api.h>
#include <dlfcn.h>
#endif

namespace {

std::atomic<std::size_t> bus_bytes = 0;

#ifdef ASTERISM_WITH_CUDA
template <class Function>
Function* of_cuda(Function* /*own*/, const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

// Past the count, so that only the library's copies are in it.
void copy_uncounted(void* to, const void* from, std::size_t size) {
  if (of_cuda(cudaMemcpy, "cudaMemcpy")(to, from, size, cudaMemcpyDefault) != cudaSuccess)
    throw std::runtime_error("cudaMemcpy failed");
}
#endif

}  // namespace

#ifdef ASTERISM_WITH_CUDA
// These stand before CUDA's own, for every library in the process. StarPU copies in no other way.
#pragma GCC visibility push(default)
extern "C" cudaError_t cudaMemcpy(void* dst, const void* src, size_t count, cudaMemcpyKind kind) {
  if (kind != cudaMemcpyDeviceToDevice) bus_bytes += count;
  return of_cuda(cudaMemcpy, "cudaMemcpy")(dst, src, count, kind);
}

extern "C" cudaError_t cudaMemcpyAsync(void* dst, const void* src, size_t count,
                                       cudaMemcpyKind kind, cudaStream_t stream) {
  if (kind != cudaMemcpyDeviceToDevice) bus_bytes += count;
  static auto* const copy = of_cuda(cudaMemcpyAsync, "cudaMemcpyAsync");
  return copy(dst, src, count, kind, stream);
}
#pragma GCC visibility pop
#endif

namespace support {

std::shared_ptr<void> allocate_with(const void* bytes, std::size_t size,
                                    [[maybe_unused]] bool is_on_gpu) {
#ifdef ASTERISM_WITH_CUDA
  if (void* memory = nullptr; is_on_gpu) {
    cudaMalloc(&memory, size);
    copy_uncounted(memory, bytes, size);
    return {memory, cudaFree};
  }
#endif
  const std::shared_ptr<void> memory(::operator new(size),
                                     [](void* own) { ::operator delete(own); });
  std::memcpy(memory.get(), bytes, size);
  return memory;
}

void read_back(const void* memory, std::size_t size, void* bytes, [[maybe_unused]] bool is_on_gpu) {
#ifdef ASTERISM_WITH_CUDA
  if (is_on_gpu) return copy_uncounted(bytes, memory, size);
#endif
  std::memcpy(bytes, memory, size);
}

std::size_t bytes_over_the_bus() { return bus_bytes; }

}  // namespace support
