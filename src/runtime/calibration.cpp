#include "runtime/calibration.hpp"

#include <set>

#include "runtime/gpu_shortage.hpp"

namespace asterism::runtime {
namespace {

// A probe must keep a GPU busy for longer than its launches take.
constexpr double cores_per_gpu = 128;

std::vector<Placement> placements_to_measure(Engine& engine, const Probe& probe, Effort effort) {
  const Machine& machine = engine.machine();
  std::set<Placement> missing;
  for (const Codelet* codelet : probe.codelets) {
    for (const Placement& placement :
         placements_of(*codelet, machine, engine.environment().limits)) {
      if (effort == Effort::thorough ||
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
    if (placement.device == Device::cpu ||
        gpus_seen.insert(hardware_key(machine, placement)).second) {
      placements.push_back(placement);
    }
  }
  return placements;
}

void measure(Engine& engine, const Probe& probe, const Placement& placement, double scale,
             Effort effort) {
  Limits limits{.device = placement.device};
  if (placement.device == Device::cuda) {
    limits.gpu = placement.gpu;
  } else {
    limits.team_size = placement.team_size;
    if (placement.variant != Variant::none) limits.variant = placement.variant;
  }
  Ledger ledger;
  {
    Job job(engine, ledger, limits);
    probe.run(job,
              scale * (placement.device == Device::cuda ? cores_per_gpu : placement.team_size));
  }
  // Tasks that had to use host memory would give the GPU a slow model for good.
  if (std::ranges::any_of(engine.machine().gpus, is_short_of_memory, &Gpu::device_number)) return;
  for (const Ledger::Row& row : ledger.rows()) {
    if (std::find(probe.codelets.begin(), probe.codelets.end(), row.codelet) ==
        probe.codelets.end()) {
      continue;
    }
    if (effort == Effort::brief &&
        !engine.models().curve(*row.codelet, engine.machine(), row.placement).empty()) {
      continue;
    }
    for (const Timing& timing : row.typical_timings()) {
      engine.models().set(*row.codelet, engine.machine(), row.placement, timing);
    }
  }
}

}  // namespace

std::size_t calibrate(Engine& engine, const std::vector<Probe>& probes, Effort effort) {
  if (!engine.machine().scheduler_uses_models() && effort == Effort::brief) return 0;
  const std::vector<double> scales =
      effort == Effort::brief ? std::vector{1.5} : std::vector{0.25, 2.0, 12.0};
  std::size_t measured = 0;
  for (const Probe& probe : probes) {
    for (const Placement& placement : placements_to_measure(engine, probe, effort)) {
      for (const double scale : scales) measure(engine, probe, placement, scale, effort);
      ++measured;
    }
  }
  engine.models().save();
  return measured;
}

bool learn_from(Engine& engine, const Ledger& ledger) {
  for (const Ledger::Row& row : ledger.rows()) {
    for (const Timing& timing : row.typical_timings()) {
      engine.models().learn(*row.codelet, engine.machine(), row.placement, timing);
    }
  }
  return engine.models().save();
}

}  // namespace asterism::runtime
