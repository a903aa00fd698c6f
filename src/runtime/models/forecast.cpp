#include "runtime/models/forecast.hpp"

#include "runtime/starpu/dispatcher.hpp"

namespace asterism::runtime {

double seconds_of_bytes(const Machine& machine, double shared, double serial) {
  return (shared / std::max(machine.cpu_workers, 1) + serial) * nominal_seconds_per_byte;
}

Forecast Forecast::part(double share) const {
  Forecast result{work, share * file_bytes, share * bus_bytes, share * host_bytes, serial_bytes};
  for (Work& each : result.work) each.amount *= share;
  return result;
}

Forecast operator+(Forecast first, const Forecast& second) {
  first.work.insert(first.work.end(), second.work.begin(), second.work.end());
  first.file_bytes += second.file_bytes;
  first.bus_bytes += second.bus_bytes;
  first.host_bytes += second.host_bytes;
  first.serial_bytes += second.serial_bytes;
  return first;
}

std::optional<double> predict(Models& models, const Machine& machine, const Forecast::Work& work,
                              DeviceKind device) {
  std::optional<double> least;
  for (const Placement& placement : placements_of(*work.codelet, machine, {})) {
    // Tasks wait for each other, so smaller teams would not keep all the cores busy.
    const bool is_cpu = placement.device == DeviceKind::cpu;
    if (placement.device != device || (is_cpu && placement.team_size != machine.team_sizes.back()))
      continue;
    const CostCurve curve = models.curve(*work.codelet, machine, placement);
    if (curve.empty()) continue;
    const auto teams = static_cast<double>(is_cpu ? machine.cpu_workers / placement.team_size
                                                  : std::ssize(machine.gpus));
    least = std::min(least.value_or(HUGE_VAL), curve.predict(work.amount) / teams);
  }
  return least;
}

std::optional<double> predict_on_cores(Models& models, const Machine& machine,
                                       const Forecast& forecast) {
  double seconds =
      seconds_of_bytes(machine, forecast.file_bytes + forecast.host_bytes, forecast.serial_bytes);
  for (const Forecast::Work& work : forecast.work) {
    const std::optional<double> own = predict(models, machine, work, DeviceKind::cpu);
    if (!own) return std::nullopt;
    seconds += *own;
  }
  return seconds;
}

double predict_with_gpus(Models& models, const Machine& machine, const Forecast& forecast) {
  double on_cores = seconds_of_bytes(machine, forecast.file_bytes, forecast.serial_bytes);
  double on_gpus = 0;
  for (const Forecast::Work& work : forecast.work) {
    const DeviceKind device = work.codelet->has_cuda ? DeviceKind::cuda : DeviceKind::cpu;
    (work.codelet->has_cuda ? on_gpus : on_cores) +=
        predict(models, machine, work, device).value_or(0);
  }
  return std::max({on_cores, on_gpus, forecast.bus_bytes / machine.bus_bytes_per_second()});
}

}  // namespace asterism::runtime
