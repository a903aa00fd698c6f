#pragma once

struct starpu_data_interface_ops;

// StarPU waits for ever for GPU memory that another process took after the start, and a task that
// waits cannot be cancelled. So after a short wait its arrays go into host memory, which a GPU
// reaches slowly, and that GPU gets no further tasks.

namespace asterism::runtime {

/// StarPU's vector, with that way out.
starpu_data_interface_ops& vector_operations();

/// Whether the GPU with this device number has run short since it was last given a fresh start.
bool is_short_of_memory(int device);

/// For a new run, which may find the memory free again.
void forget_shortages();

}  // namespace asterism::runtime
