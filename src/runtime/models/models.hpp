#pragma once

#include <map>
#include <mutex>
#include <string>

#include "runtime/machine/environment.hpp"
#include "runtime/machine/machine.hpp"
#include "runtime/models/cache_folder.hpp"
#include "runtime/models/model_file.hpp"
#include "runtime/tasks/task.hpp"

namespace asterism::runtime {

/// The calibrated models: one file for each codelet and kind of processor, in the cache or, until
/// the cache has it, among those that came with the product.
class Models {
 public:
  Models(std::filesystem::path cache, std::filesystem::path shipped, ModelUpdate model_update)
      : cache_(std::move(cache)), shipped_(std::move(shipped)), model_update_(model_update) {}

  /// Empty if neither that placement nor a team of about its size has been measured.
  CostCurve curve(const Codelet& codelet, const Machine& machine, const Placement& placement);

  /// Takes a timing from calibration.
  void set(const Codelet& codelet, const Machine& machine, const Placement& placement,
           const Timing& timing);

  /// Takes a timing from a real run, as far as STARPU_CALIBRATE allows.
  void learn(const Codelet& codelet, const Machine& machine, const Placement& placement,
             const Timing& timing);

  /// Keeps what is known of the machine's first GPU, if it has one, for runs that have yet to
  /// decide whether to start it.
  void remember_gpu(const Machine& machine);
  /// The one that a machine with this processor had. If none is known, it is fast and has no name.
  [[nodiscard]] Gpu remembered_gpu(const Machine& machine) const;

  /// From here on, stored models are not read but replaced.
  void discard_stored();

  /// Writes what changed. False if the cache cannot be written.
  bool save();

  [[nodiscard]] const CacheFolder& cache() const { return cache_; }

 private:
  struct Model {
    DeviceKind device = DeviceKind::cpu;
    CurvesByPlacement curves;
    bool changed = false;
  };

  Model& find(const Codelet& codelet, const Machine& machine, const Placement& placement);

  CacheFolder cache_;
  CacheFolder shipped_;
  ModelUpdate model_update_;
  std::mutex mutex_;
  std::map<std::filesystem::path, Model> models_;
};

/// What stands for the host name in the files of that placement's processor.
std::string hardware_key(const Machine& machine, const Placement& placement);

/// Where the models that came with the product are.
std::filesystem::path shipped_model_folder();

}  // namespace asterism::runtime
