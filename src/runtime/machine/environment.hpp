#pragma once

#include <cstddef>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "asterism/runtime.hpp"
#include "runtime/tasks/placement.hpp"

namespace asterism::runtime {

/// The effect of a run on the stored models; STARPU_CALIBRATE unset, 0, 1 and 2.
enum class ModelUpdate { settle, frozen, refine, discard };

/// The tuning variables, checked, because StarPU aborts on a malformed one.
struct Environment {
  std::string scheduler = "pheft";
  std::optional<int> cpu_workers;
  std::optional<int> gpus;
  int threads_per_core = 1;
  std::optional<int> smallest_team;
  std::optional<int> largest_team;
  std::optional<std::size_t> host_memory;
  /// From STARPU_WORKERS_CUDAID.
  std::vector<int> gpu_numbers;
  ModelUpdate model_update = ModelUpdate::settle;
  PlacementOverrides overrides;
  std::optional<SlabFilling> slab_filling;
  /// Empty when there is no home to keep models in.
  std::filesystem::path model_folder;
  std::filesystem::path cufft_folder;
  /// Every STARPU_ and ASTERISM_ variable that is set, by name.
  std::map<std::string, std::string> variables;

  /// In MiB; the largest number if there is no limit.
  [[nodiscard]] int memory_of_gpu(int number) const;
  [[nodiscard]] bool is_set(const std::string& name) const { return variables.contains(name); }
};

/// With what the options choose in place of the variables.
Environment read_environment(const RuntimeOptions& options = {});

/// The number at the start of another program's variable; 0 if it is unset or not positive.
long count_in(const char* variable);

/// The name of StarPU's limit on the memory of one GPU.
std::string gpu_memory_variable(int number);

}  // namespace asterism::runtime
