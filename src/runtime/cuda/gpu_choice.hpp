#pragma once

#include <string>
#include <vector>

#include "asterism/runtime.hpp"
#include "runtime/cuda/gpu.hpp"
#include "runtime/machine/environment.hpp"
#include "runtime/machine/host.hpp"
#include "runtime/models/cache_folder.hpp"

namespace asterism::runtime {

/// A GPU that the process will use.
struct ChosenGpu {
  int number;
  /// What StarPU may allocate on it.
  int mebibytes;
  BusSpeed bus;
};

/// The GPUs that a process will use, and why it leaves others out.
struct GpuChoice {
  /// How many StarPU will count, used or not.
  int visible = 0;
  std::vector<ChosenGpu> gpus;
  std::vector<std::string> warnings;
  /// Why there is none, on a machine that may have none.
  std::string absence;
  double start_seconds = 0;
};

/// Opens the GPUs that this rank is to use, and no other. One that is too old, full or busy is left
/// out, unless the user demanded it, which is a RunError.
GpuChoice choose_gpus(const RuntimeOptions& options, const Environment& environment,
                      const Host& host, const CacheFolder& cache);

/// The choice of none, without starting CUDA if StarPU lets it be.
GpuChoice choose_no_gpu();

/// Whether the options and variables neither ask for GPUs nor rule them out.
bool leaves_gpus_open(const RuntimeOptions& options, const Environment& environment);

/// Equal for the ranks that would choose from the same cards.
std::string name_candidate_gpus(const RuntimeOptions& options, const Environment& environment);

}  // namespace asterism::runtime
