#include "runtime/gpu_limit.hpp"

#include <algorithm>
#include <climits>
#include <future>

#include "runtime/fail.hpp"
#include "runtime/gpu.hpp"

namespace asterism::runtime {
namespace {

// In MiB, as all else here.
constexpr double for_context = 512;
constexpr double for_kernels_and_plans = 256;
constexpr double fewest_for_arrays = 128;

int room_on(int device, int sharers) {
  const GpuMemory memory = gpu_memory_of(device);
  const auto free = static_cast<double>(memory.free >> 20U);
  const double room = free - std::max(0.1 * free, for_kernels_and_plans);
  if (room < fewest_for_arrays) {
    fail_run(
        "GPU {} is out of memory: {:.0f} of its {} MiB are free; CUDA_VISIBLE_DEVICES picks "
        "others, or none",
        device, free, memory.total >> 20U);
  }
  if (sharers == 1) return static_cast<int>(room);
  const double part = room / sharers;
  return static_cast<int>(std::max(part - for_context, part / 2));
}

}  // namespace

// StarPU counts on nine tenths of a whole GPU, and waits for ever for what another process holds.
void limit_gpu_memory(const Environment& environment, const std::vector<int>& devices, int sharers,
                      ScopedVariables& variables) {
  // Opening a GPU is slow, and must not change the caller's current one.
  std::vector<std::future<int>> rooms;
  rooms.reserve(devices.size());
  for (const int device : devices)
    rooms.push_back(std::async(std::launch::async, room_on, device, sharers));
  int limit = environment.gpu_memory.value_or(INT_MAX);
  for (std::future<int>& answer : rooms) {
    const int room = answer.get();
    if (room < limit) variables.set("STARPU_LIMIT_CUDA_MEM", std::to_string(limit = room));
  }
  // It also takes memory for small arrays 32 MiB at a time, and waits in the same way for that.
  constexpr int roomy = 1024;
  if (limit < roomy) variables.set("STARPU_SUBALLOCATOR", "0");
}

}  // namespace asterism::runtime
