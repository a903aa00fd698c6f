#include "runtime/run/device_choice.hpp"

namespace asterism::runtime {

std::optional<ModelChoice> weigh_gpu_start(Engine& engine, const Forecast& forecast) {
  Machine machine = engine.machine_without_gpus();
  const std::optional<double> on_cores = predict_on_cores(engine.models(), machine, forecast);
  if (!on_cores) return std::nullopt;
  const Gpu& gpu = machine.gpus.emplace_back(engine.models().remembered_gpu(machine));
  // Loading the kernels and ending CUDA together take half as long again as starting it.
  const double with_gpu =
      1.5 * gpu.start_seconds + predict_with_gpus(engine.models(), machine, forecast);
  return ModelChoice{
      "devices", {{"cores", *on_cores}, {"gpu", with_gpu}}, with_gpu < *on_cores ? "gpu" : "cores"};
}

ModelChoice describe_devices(Engine& engine, const Forecast& forecast, double waited) {
  const Machine& machine = engine.machine();
  ModelChoice choice{"devices", {}, machine.gpus.empty() ? "cores" : "gpu"};
  if (const std::optional<double> on_cores = predict_on_cores(engine.models(), machine, forecast))
    choice.predictions.emplace_back("cores", *on_cores);
  if (!machine.gpus.empty())
    choice.predictions.emplace_back("gpu",
                                    waited + predict_with_gpus(engine.models(), machine, forecast));
  return choice;
}

}  // namespace asterism::runtime
