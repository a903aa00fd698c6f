#pragma once

#include <compare>
#include <optional>
#include <string_view>

#include "asterism/device.hpp"

namespace asterism::runtime {

/// The way in which a CPU implementation gets its weights. `none` is for codelets with a single
/// implementation.
enum class Variant { none, dynamic, lookup };

constexpr std::string_view name_of(DeviceKind device) {
  return device == DeviceKind::cpu ? "cpu" : "cuda";
}

constexpr std::string_view name_of(Variant variant) {
  if (variant == Variant::none) return "none";
  return variant == Variant::lookup ? "lookup" : "dynamic";
}

/// The way in which slabs that do not all fit the GPUs are filled.
enum class SlabFilling { passes, split };

constexpr std::string_view name_of(SlabFilling filling) {
  return filling == SlabFilling::passes ? "passes" : "split";
}

/// The device, the team size and the variant with which a task runs.
struct Placement {
  DeviceKind device = DeviceKind::cpu;
  /// Index into Machine::gpus; 0 on the CPU.
  int gpu = 0;
  int team_size = 1;
  Variant variant = Variant::none;

  auto operator<=>(const Placement&) const = default;
};

/// The parts of a Placement that a job fixes, and does not leave to the models.
struct PlacementOverrides {
  /// A task that the GPU cannot run goes to the CPU all the same.
  std::optional<DeviceKind> device;
  std::optional<int> gpu;
  std::optional<int> team_size;
  std::optional<Variant> variant;
};

}  // namespace asterism::runtime
