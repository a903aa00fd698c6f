#include "runtime/models/calibration.hpp"

#include <set>

#include "runtime/starpu/gpu_shortage.hpp"

namespace asterism::runtime {
namespace {

// A workload must keep a GPU busy for longer than its launches take.
constexpr double cores_per_gpu = 128;

std::vector<Placement> placements_to_measure(Engine& engine, const CalibrationWorkload& workload,
                                             CalibrationDepth depth) {
  const Machine& machine = engine.machine();
  std::set<Placement> missing;
  for (const Codelet* codelet : workload.codelets) {
    for (const Placement& placement :
         placements_of(*codelet, machine, engine.environment().overrides)) {
      if (depth == CalibrationDepth::thorough ||
          engine.models().curve(*codelet, machine, placement).empty()) {
        missing.insert(placement);
      }
    }
  }
  // One run serves all GPUs of a kind, and the codelets without variants along with the others.
  std::vector<Placement> placements;
  std::set<std::string> gpus_seen;
  for (const Placement& placement : missing) {
    Placement with_variant = placement;
    with_variant.variant = Variant::dynamic;
    if (placement.variant == Variant::none && missing.contains(with_variant)) continue;
    if (placement.device == DeviceKind::cpu ||
        gpus_seen.insert(hardware_key(machine, placement)).second) {
      placements.push_back(placement);
    }
  }
  return placements;
}

void measure(Engine& engine, const CalibrationWorkload& workload, const Placement& placement,
             double scale, CalibrationDepth depth) {
  PlacementOverrides overrides{.device = placement.device};
  if (placement.device == DeviceKind::cuda) {
    overrides.gpu = placement.gpu;
  } else {
    overrides.team_size = placement.team_size;
    if (placement.variant != Variant::none) overrides.variant = placement.variant;
  }
  TaskStats stats;
  {
    Job job(engine, stats, overrides);
    workload.run(
        job, scale * (placement.device == DeviceKind::cuda ? cores_per_gpu : placement.team_size));
  }
  // Tasks that had to use host memory would give the GPU a slow model for good.
  if (std::ranges::any_of(engine.machine().gpus, is_short_of_memory, &Gpu::device_number)) return;
  for (const TaskStats::Row& row : stats.rows()) {
    if (std::ranges::count(workload.codelets, row.codelet) == 0) continue;
    if (depth == CalibrationDepth::brief &&
        !engine.models().curve(*row.codelet, engine.machine(), row.placement).empty()) {
      continue;
    }
    for (const Timing& timing : row.typical_timings()) {
      engine.models().set(*row.codelet, engine.machine(), row.placement, timing);
    }
  }
}

}  // namespace

std::size_t calibrate(Engine& engine, const Workloads& workloads, CalibrationDepth depth) {
  if (!engine.machine().scheduler_uses_models() && depth == CalibrationDepth::brief) return 0;
  const std::vector<double> scales =
      depth == CalibrationDepth::brief ? std::vector{1.5} : std::vector{0.25, 2.0, 12.0};
  std::size_t measured = 0;
  for (const CalibrationWorkload& workload : workloads) {
    for (const Placement& placement : placements_to_measure(engine, workload, depth)) {
      for (const double scale : scales) measure(engine, workload, placement, scale, depth);
      ++measured;
    }
  }
  engine.models().save();
  return measured;
}

bool learn_from(Engine& engine, const TaskStats& stats) {
  for (const TaskStats::Row& row : stats.rows()) {
    for (const Timing& timing : row.typical_timings()) {
      engine.models().learn(*row.codelet, engine.machine(), row.placement, timing);
    }
  }
  return engine.models().save();
}

}  // namespace asterism::runtime
