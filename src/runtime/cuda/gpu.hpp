#pragma once

#include <cstddef>
#include <filesystem>
#include <future>
#include <memory>
#include <optional>
#include <string>
#include <vector>

// What the runtime asks of CUDA, in a form that a build without CUDA can answer too.

namespace asterism::runtime {

class CudaWorker;

/// A GPU that the process sees. Listing it does not open it.
struct VisibleGpu {
  int number;
  std::string name;
  /// The same for one card in every process, however they number their devices.
  std::string uuid;
  int pci_bus;
  std::size_t memory;
  /// Why this build cannot run on it; empty if it can.
  std::string fault;
};

/// The number of GPUs that CUDA shows.
struct GpuCount {
  int count = 0;
  /// CUDA's reason, if it did not start.
  std::string fault{};
  bool has_driver = false;
};

GpuCount count_gpus();

/// By device number. Empty without a GPU, a driver or CUDA support.
std::vector<VisibleGpu> visible_gpus();

/// Calls `body` on a thread of its own, and waits. CUDA's current device belongs to a thread, and
/// choosing one opens it, so the library does neither on its caller's.
template <class Body>
auto off_callers_thread(Body body) {
  return std::async(std::launch::async, body).get();
}

/// From `folder` if it is there, and otherwise from the system. Returns why it failed, or nothing.
std::optional<std::string> load_cufft(const std::filesystem::path& folder);

/// Makes it the calling thread's device. Returns why kernels cannot run on it, or nothing.
std::optional<std::string> open_gpu(int device);

/// The speed of the bus between pinned host memory and one GPU, in StarPU's units.
struct BusSpeed {
  int to_gpu_megabytes_per_second = 10000;
  int to_host_megabytes_per_second = 10000;
  int latency_microseconds = 10;
};

/// These four concern the calling thread's device.
std::size_t free_gpu_memory();
std::optional<BusSpeed> measure_bus();
/// Host memory that its kernels can reach, or null.
void* allocate_mapped(std::size_t bytes);
void free_mapped(void* memory);

/// False if the driver refuses; the memory then still works, more slowly.
bool pin_memory(void* memory, std::size_t bytes);
void unpin_memory(void* memory);

/// The state of the StarPU worker with this id, which drives a GPU.
std::shared_ptr<CudaWorker> make_cuda_worker(int worker_id);

}  // namespace asterism::runtime
