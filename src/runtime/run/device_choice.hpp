#pragma once

#include <string>
#include <utility>
#include <vector>

#include "runtime/models/forecast.hpp"
#include "runtime/run/engine.hpp"

namespace asterism::runtime {

/// A decision that a run left to the models, for its log and its report.
struct ModelChoice {
  /// What was decided, such as "devices".
  std::string subject;
  /// The seconds of each way that has a prediction.
  std::vector<std::pair<std::string, double>> predictions;
  std::string chosen;
  /// What the chosen way took.
  double seconds = 0;
};

/// The choice between "cores" and "gpu" for a process that has yet to start CUDA. Nothing if the
/// cores lack a model.
std::optional<ModelChoice> weigh_gpu_start(Engine& engine, const Forecast& forecast);

/// The same two ways for the workers that have started, of which `waited` seconds went to the GPUs.
ModelChoice describe_devices(Engine& engine, const Forecast& forecast, double waited);

}  // namespace asterism::runtime
