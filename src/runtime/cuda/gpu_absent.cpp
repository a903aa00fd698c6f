#include "runtime/cuda/gpu.hpp"

namespace asterism::runtime {

GpuCount count_gpus() { return {}; }

std::vector<VisibleGpu> visible_gpus() { return {}; }

std::optional<std::string> load_cufft(const std::filesystem::path& /*folder*/) { return {}; }

std::optional<std::string> open_gpu(int /*device*/) { return "this build has no CUDA"; }

std::size_t free_gpu_memory() { return 0; }

std::optional<BusSpeed> measure_bus() { return std::nullopt; }

void* allocate_mapped(std::size_t /*bytes*/) { return nullptr; }

void free_mapped(void* /*memory*/) {}

bool pin_memory(void* /*memory*/, std::size_t /*bytes*/) { return false; }

void unpin_memory(void* /*memory*/) {}

std::shared_ptr<CudaWorker> make_cuda_worker(int /*worker_id*/) { return nullptr; }

}  // namespace asterism::runtime
