#include "runtime/starpu/gpu_shortage.hpp"

#include <starpu.h>

#include <array>
#include <cerrno>
#include <chrono>
#include <map>
#include <mutex>
#include <set>

#include "runtime/cuda/gpu.hpp"

namespace asterism::runtime {
namespace {

struct Shortages {
  struct Failures {
    std::chrono::steady_clock::time_point first;
    std::chrono::steady_clock::time_point last;
  };

  /// True once allocations on this device have failed for long enough.
  bool note_failure(int device) {
    const std::lock_guard lock(mutex);
    const auto now = std::chrono::steady_clock::now();
    auto& [first, last] = failures[device];
    // StarPU tries again at once while a task waits. A pause means that it found another way.
    if (now - last > std::chrono::milliseconds(200)) first = now;
    last = now;
    if (now - first > std::chrono::seconds(1)) short_devices.insert(device);
    return short_devices.contains(device);
  }

  /// False if the address is of the GPU's own memory.
  bool remove_mapped(std::uintptr_t address) {
    const std::lock_guard lock(mutex);
    return mapped.erase(address) > 0;
  }

  std::mutex mutex;
  std::map<int, Failures> failures;
  std::set<int> short_devices;
  std::set<std::uintptr_t> mapped;
};

// Never destroyed, because a host may shut StarPU down while the process exits.
Shortages& shortages() {
  static auto* const all = new Shortages;
  return *all;
}

starpu_ssize_t allocate_vector(void* interface, unsigned node) {
  const auto allocate = starpu_interface_vector_ops.allocate_data_on_node;
  if (starpu_node_get_kind(node) != STARPU_CUDA_RAM) return allocate(interface, node);
  static std::array<std::mutex, STARPU_MAXNODES> mutexes;
  const std::lock_guard lock(mutexes.at(node));
  const int device = starpu_memory_node_get_devid(node);
  const starpu_ssize_t available = starpu_memory_get_available(node);
  const starpu_ssize_t allocated = allocate(interface, node);
  if (allocated != -ENOMEM) {
    const std::lock_guard noting(shortages().mutex);
    shortages().failures.erase(device);
    return allocated;
  }
  // If StarPU's own limit allowed it and CUDA refused, StarPU still counts the bytes as used.
  const starpu_ssize_t refused = available - starpu_memory_get_available(node);
  if (refused <= 0) return allocated;
  starpu_memory_deallocate(node, static_cast<std::size_t>(refused));
  if (!shortages().note_failure(device)) return allocated;

  auto& vector = *static_cast<starpu_vector_interface*>(interface);
  void* memory = allocate_mapped(vector.allocsize);
  if (memory == nullptr) return allocated;
  vector.ptr = vector.dev_handle = reinterpret_cast<std::uintptr_t>(memory);
  // It counts against the GPU's limit, which so bounds it.
  starpu_memory_allocate(node, vector.allocsize, STARPU_MEMORY_OVERFLOW);
  const std::lock_guard noting(shortages().mutex);
  shortages().mapped.insert(vector.ptr);
  return static_cast<starpu_ssize_t>(vector.allocsize);
}

void free_vector(void* interface, unsigned node) {
  auto& vector = *static_cast<starpu_vector_interface*>(interface);
  if (!shortages().remove_mapped(vector.dev_handle))
    return starpu_interface_vector_ops.free_data_on_node(interface, node);
  // NOLINTNEXTLINE(performance-no-int-to-ptr): StarPU stores addresses as integers
  free_mapped(reinterpret_cast<void*>(vector.dev_handle));
  starpu_memory_deallocate(node, vector.allocsize);
  vector.ptr = vector.dev_handle = 0;
}

}  // namespace

starpu_data_interface_ops& vector_operations() {
  static starpu_data_interface_ops operations = [] {
    starpu_data_interface_ops own = starpu_interface_vector_ops;
    own.allocate_data_on_node = allocate_vector;
    own.free_data_on_node = free_vector;
    return own;
  }();
  return operations;
}

bool is_short_of_memory(int device) {
  const std::lock_guard lock(shortages().mutex);
  return shortages().short_devices.contains(device);
}

void forget_shortages() {
  const std::lock_guard lock(shortages().mutex);
  shortages().short_devices.clear();
}

}  // namespace asterism::runtime
