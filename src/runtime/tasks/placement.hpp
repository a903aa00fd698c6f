#pragma once

#include <compare>
#include <optional>
#include <string_view>

#include "asterism/device.hpp"

namespace asterism::runtime {

/// How a CPU implementation gets its weights. `none` is for codelets with a single implementation.
enum class Variant { none, dynamic, lookup };

constexpr std::string_view name_of(DeviceKind device) {
  return device == DeviceKind::cpu ? "cpu" : "cuda";
}

constexpr std::string_view name_of(Variant variant) {
  if (variant == Variant::none) return "none";
  return variant == Variant::lookup ? "lookup" : "dynamic";
}

/// Where and how a task runs.
struct Placement {
  DeviceKind device = DeviceKind::cpu;
  /// Index into Machine::gpus; 0 on the CPU.
  int gpu = 0;
  int team_size = 1;
  Variant variant = Variant::none;

  auto operator<=>(const Placement&) const = default;
};

/// What a job takes out of the models' hands.
struct PlacementOverrides {
  /// A task that the GPU cannot run goes to the CPU all the same.
  std::optional<DeviceKind> device;
  std::optional<int> gpu;
  std::optional<int> team_size;
  std::optional<Variant> variant;
};

}  // namespace asterism::runtime
