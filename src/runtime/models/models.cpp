#include "runtime/models/models.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <link.h>

#include <sstream>

namespace asterism::runtime {
namespace {

// Policies without models take StarPU's first implementation, so that is the usual winner.
std::pair<int, int> curve_key(const Placement& placement) {
  return {placement.team_size, placement.variant == Variant::lookup ? 1 : 0};
}

std::filesystem::path gpu_file(const Machine& machine) {
  return "gpu/" + hardware_key(machine.cpu_name);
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
  CurvesByPlacement& curves = find(codelet, machine, placement).curves;
  const auto wanted = curve_key(placement);
  if (const auto found = curves.find(wanted); found != curves.end()) return found->second;
  // A GPU takes a core or two from the teams, which should not need a calibration of their own.
  for (const auto& [key, known] : curves) {
    const double ratio = 1.0 * key.first / wanted.first;
    if (key.second != wanted.second || std::max(ratio, 1 / ratio) > 1.2) continue;
    CostCurve scaled;
    for (const auto& [size_class, timing] : known.points())
      scaled.set({timing.work, ratio * timing.seconds, timing.samples});
    return curves[wanted] = scaled;
  }
  return {};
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

void Models::remember_gpu(const Machine& machine) {
  if (machine.gpus.empty() || model_update_ == ModelUpdate::frozen) return;
  const Gpu& gpu = machine.gpus.front();
  const Gpu known = remembered_gpu(machine);
  const bool is_known = known.name == gpu.name;
  if (gpu.start_seconds == 0 ||
      (is_known && std::abs(gpu.start_seconds - known.start_seconds) < 0.2 * known.start_seconds))
    return;
  // One slow start counts for little, because CUDA's libraries may have come from the disk.
  const double seconds =
      is_known ? std::min(gpu.start_seconds, 1.5 * known.start_seconds + 0.05) : gpu.start_seconds;
  cache_.write(gpu_file(machine),
               fmt::format("{:.3f} {:.0f} {}\n", seconds, gpu.bus_bytes_per_second, gpu.name));
}

Gpu Models::remembered_gpu(const Machine& machine) const {
  std::istringstream stored(cache_.read(gpu_file(machine)).value_or(""));
  stored.imbue(std::locale::classic());
  Gpu gpu;
  if (stored >> gpu.start_seconds >> gpu.bus_bytes_per_second >> std::ws &&
      getline(stored, gpu.name))
    return gpu;
  // As measured on an H100.
  return {.bus_bytes_per_second = 5e10, .start_seconds = 0.23};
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
