#include "runtime/gpu.hpp"

namespace asterism::runtime {

std::vector<std::string> visible_gpus() { return {}; }

GpuMemory gpu_memory_of(int /*device*/) { return {}; }

bool pin_memory(void* /*memory*/, std::size_t /*bytes*/) { return false; }

void unpin_memory(void* /*memory*/) {}

std::shared_ptr<CudaWorker> make_cuda_worker(int /*worker_id*/) { return nullptr; }

}  // namespace asterism::runtime
