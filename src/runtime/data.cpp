#include "runtime/data.hpp"

#include <starpu.h>

#include <cstdint>
#include <limits>

#include "runtime/fail.hpp"
#include "runtime/gpu.hpp"

namespace asterism::runtime {

Handle::Handle(std::size_t count, std::size_t element_bytes, Memory memory)
    : home_(count * element_bytes),
      pinned_(memory == Memory::pinned && starpu_cuda_worker_get_count() > 0 &&
              pin_memory(home_.data(), home_.bytes())) {
  if (count > std::numeric_limits<std::uint32_t>::max()) {
    fail_run("an array of {} elements is more than StarPU can register", count);
  }
  starpu_vector_data_register(&starpu_, STARPU_MAIN_RAM,
                              reinterpret_cast<std::uintptr_t>(home_.data()),
                              static_cast<std::uint32_t>(count), element_bytes);
}

Handle::~Handle() {
  starpu_data_unregister_no_coherency(starpu_);
  if (pinned_) unpin_memory(home_.data());
}

void Handle::fetch() const {
  starpu_data_acquire(starpu_, STARPU_R);
  starpu_data_release(starpu_);
}

}  // namespace asterism::runtime
