#include "runtime/models/models.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <link.h>

namespace asterism::runtime {
namespace {

// Policies without models take StarPU's first implementation, so that is the usual winner.
std::pair<int, int> curve_key(const Placement& placement) {
  return {placement.team_size, placement.variant == Variant::lookup ? 1 : 0};
}

// The shared library, or the program that has this code in it and for which the loader has no name.
std::filesystem::path find_own_file() {
  Dl_info symbol{};
  void* entry = nullptr;
  dladdr1(reinterpret_cast<void*>(&find_own_file), &symbol, &entry, RTLD_DL_LINKMAP);
  const char* name = static_cast<link_map*>(entry)->l_name;
  std::error_code ignored;
  return std::filesystem::canonical(*name != '\0' ? name : "/proc/self/exe", ignored);
}

// Found on loading: the loader's name may be relative to a folder that the program then leaves.
const std::filesystem::path own_file = find_own_file();

}  // namespace

std::string hardware_key(const Machine& machine, const Placement& placement) {
  return hardware_key(placement.device == DeviceKind::cpu
                          ? machine.cpu_name + ' ' + machine.simd
                          : machine.gpus.at(static_cast<std::size_t>(placement.gpu)).name);
}

std::filesystem::path shipped_model_folder() {
  return own_file.parent_path().parent_path() / "share/asterism/perfmodels";
}

Models::Model& Models::find(const Codelet& codelet, const Machine& machine,
                            const Placement& placement) {
  const std::filesystem::path name = fmt::format("codelets/45/{}_v{}.{}", codelet.name,
                                                 codelet.version, hardware_key(machine, placement));
  const auto [entry, is_new] = models_.try_emplace(name);
  Model& model = entry->second;
  if (!is_new) return model;

  model.device = placement.device;
  if (model_update_ == ModelUpdate::discard) return model;
  model.curves = parse_model(cache_.read(name).value_or(""));
  if (model.curves.empty()) {
    model.curves = parse_model(shipped_.read(name).value_or(""));
    model.changed = !model.curves.empty();
  }
  return model;
}

CostCurve Models::curve(const Codelet& codelet, const Machine& machine,
                        const Placement& placement) {
  const std::lock_guard lock(mutex_);
  const CurvesByPlacement& curves = find(codelet, machine, placement).curves;
  const auto found = curves.find(curve_key(placement));
  return found != curves.end() ? found->second : CostCurve();
}

void Models::set(const Codelet& codelet, const Machine& machine, const Placement& placement,
                 const Timing& timing) {
  const std::lock_guard lock(mutex_);
  Model& model = find(codelet, machine, placement);
  model.curves[curve_key(placement)].set(timing);
  model.changed = true;
}

void Models::learn(const Codelet& codelet, const Machine& machine, const Placement& placement,
                   const Timing& timing) {
  const std::lock_guard lock(mutex_);
  if (model_update_ == ModelUpdate::frozen) return;
  Model& model = find(codelet, machine, placement);
  const auto found = model.curves.find(curve_key(placement));
  if (found == model.curves.end()) return;
  if (model_update_ == ModelUpdate::refine) {
    found->second.set(timing);
    model.changed = true;
  } else if (found->second.settle(timing)) {
    model.changed = true;
  }
}

void Models::discard_stored() {
  const std::lock_guard lock(mutex_);
  model_update_ = ModelUpdate::discard;
  models_.clear();
}

bool Models::save() {
  const std::lock_guard lock(mutex_);
  bool saved = true;
  for (auto& [name, model] : models_) {
    if (!std::exchange(model.changed, false)) continue;
    // Keep the team sizes that jobs with other core counts have stored.
    CurvesByPlacement curves = model.curves;
    curves.merge(parse_model(cache_.read(name).value_or("")));
    saved = cache_.write(name, format_model(curves, model.device)) && saved;
  }
  return saved;
}

}  // namespace asterism::runtime
