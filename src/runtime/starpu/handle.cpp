#include "runtime/tasks/data.hpp"

#include <starpu.h>

#include <cstdint>
#include <limits>

#include "base/fail.hpp"
#include "runtime/cuda/gpu.hpp"
#include "runtime/starpu/gpu_shortage.hpp"

namespace asterism::runtime {

Handle::Handle(std::size_t count, std::size_t element_bytes, Memory memory)
    : home_(count * element_bytes), bytes_(home_.bytes()) {
  if (count > std::numeric_limits<std::uint32_t>::max()) {
    fail_run("an array of {} elements is more than StarPU can register", count);
  }
  awaits_pinning_ = is_to_be_pinned_ =
      memory == Memory::pinned && starpu_cuda_worker_get_count() > 0;
  register_at(STARPU_MAIN_RAM, home_.data(), count, element_bytes);
}

Handle::Handle(void* borrowed, std::size_t bytes, const Device& device) : bytes_(bytes) {
  int node = STARPU_MAIN_RAM;
  if (device.kind == DeviceKind::cuda) {
    const int worker = starpu_worker_get_by_devid(STARPU_CUDA_WORKER, device.number);
    if (worker < 0) fail_run("GPU {} has no worker", device.number);
    node = static_cast<int>(starpu_worker_get_memory_node(static_cast<unsigned>(worker)));
  }
  register_at(node, borrowed, 1, bytes);
}

void Handle::register_at(int node, void* address, std::size_t count, std::size_t element_bytes) {
  starpu_vector_interface vector{};
  vector.id = STARPU_VECTOR_INTERFACE_ID;
  vector.ptr = vector.dev_handle = reinterpret_cast<std::uintptr_t>(address);
  vector.nx = static_cast<std::uint32_t>(count);
  vector.elemsize = element_bytes;
  vector.allocsize = bytes_;
  starpu_data_register(&starpu_, node, &vector, &vector_operations());
}

Handle::~Handle() {
  home_.data() == nullptr ? starpu_data_unregister(starpu_)
                          : starpu_data_unregister_no_coherency(starpu_);
  if (pinned_) unpin_memory(home_.data());
}

void Handle::pin() const { pinned_ = pin_memory(home_.data(), bytes_); }

double Handle::transfer_seconds() const {
  // The bus is measured with pinned memory, and StarPU knows no other.
  constexpr double pageable_slowdown = 4;
  if (starpu_cuda_worker_get_count() == 0) return 0;
  const auto worker = static_cast<unsigned>(starpu_worker_get_by_type(STARPU_CUDA_WORKER, 0));
  return 1e-6 *
         starpu_transfer_predict(STARPU_MAIN_RAM, starpu_worker_get_memory_node(worker), bytes_) *
         (is_to_be_pinned_ ? 1 : pageable_slowdown);
}

void Handle::fetch() const {
  starpu_data_acquire(starpu_, STARPU_R);
  release();
}

void Handle::evict() const {
  fetch();
  for (unsigned node = 0; node < starpu_memory_nodes_get_count(); ++node) {
    if (starpu_node_get_kind(node) == STARPU_CUDA_RAM) starpu_data_evict_from_node(starpu_, node);
  }
}

std::future<void> Handle::hold() const {
  using Promise = std::promise<void>;
  auto* held = new Promise;
  std::future<void> future = held->get_future();
  starpu_data_acquire_cb(
      starpu_, STARPU_R,
      [](void* promise) { std::unique_ptr<Promise>(static_cast<Promise*>(promise))->set_value(); },
      held);
  return future;
}

void Handle::release() const { starpu_data_release(starpu_); }

}  // namespace asterism::runtime
