#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

// What the runtime asks of CUDA, in a form that a build without CUDA can answer too.

namespace asterism::runtime {

class CudaWorker;

/// By device number. Empty without a GPU, a driver or CUDA support.
std::vector<std::string> visible_gpus();

struct GpuMemory {
  std::size_t total;
  /// 0 if there is not even room to open the device.
  std::size_t free;
};

/// In bytes, of one of those. It becomes the calling thread's device.
GpuMemory gpu_memory_of(int device);

/// False if the driver refuses; the memory then still works, more slowly.
bool pin_memory(void* memory, std::size_t bytes);
void unpin_memory(void* memory);

/// The state of the StarPU worker with this id, which drives a GPU.
std::shared_ptr<CudaWorker> make_cuda_worker(int worker_id);

}  // namespace asterism::runtime
