#include <fmt/ranges.h>

#include <algorithm>

#include "base/checks.hpp"
#include "base/log.hpp"
#include "detector/detector.hpp"
#include "io/core/file_search.hpp"
#include "io/hdf5/hdf5.hpp"

namespace asterism::detector {
namespace {

namespace fs = std::filesystem;

void check_values(const Poni& poni) {
  const auto check_length = [](std::string_view name, std::optional<double> metres) {
    check_range(name, metres, 1e-15, 1e6);
  };
  check_length("calibration.distance", poni.distance);
  check_length("calibration.radius", poni.radius);
  check_range("calibration.wavelength, in metres,", poni.wavelength, 1e-15, 1e-4);
  if (poni.parallax) check_length("calibration.sensor_thickness", poni.sensor_thickness);
  if (poni.orientation != 0) check_range("calibration.orientation", poni.orientation, 1, 4);
  for (const double angle : poni.rotation) check_range("calibration.rotation", angle, -1e3, 1e3);
  for (std::size_t axis = 0; axis < 2; ++axis) {
    check_length("calibration.pixel", poni.pixel[axis]);
    check_range("calibration.poni", poni.poni[axis], -1e6, 1e6);
    if (poni.shape) check_range("calibration.shape", (*poni.shape)[axis], 1, 1e6);
    if (poni.module) check_range("calibration.module", (*poni.module)[axis], 1, 1e6);
    if (poni.binning) check_range("calibration.binning", (*poni.binning)[axis], 1, 1024);
  }
}

// PONI files travel between computers, and the files that they name travel beside them. A
// calibration that is a value has no `poni_file`, and its names are taken as they are.
std::optional<fs::path> find_named_file(const fs::path& name, const fs::path& poni_file) {
  std::error_code ignored;
  if (poni_file.empty()) return fs::exists(name, ignored) ? std::optional(name) : std::nullopt;
  std::string portable = name;
  if (!fs::exists(name, ignored)) std::ranges::replace(portable, '\\', '/');
  if (const auto found = io::FileSearch(poni_file, {}).find(portable)) return found->path;
  const fs::path beside = poni_file.parent_path() / fs::path(portable).filename();
  return fs::is_regular_file(beside, ignored) ? std::optional(beside) : std::nullopt;
}

void find_files(Poni& poni, const fs::path& poni_file, const RunOptions& run) {
  for (const auto& [what, name] : {std::pair("spline", &poni.spline),
                                   {"x_offset_file", &poni.x_offset_file},
                                   {"y_offset_file", &poni.y_offset_file},
                                   {"detector's file", &poni.detector_file}}) {
    if (name->empty()) continue;
    const std::optional<fs::path> found = find_named_file(*name, poni_file);
    if (!found) {
      fail_input("{} names the {} {}, which is {}", poni.name, what, name->string(),
                 poni_file.empty() ? "missing" : "neither there nor beside the PONI file");
    }
    const fs::path whole = fs::absolute(*found);
    log(run, LogLevel::info, "the {} is {}{}", what, whole.string(),
        *found == *name ? "" : fmt::format(", which {} names as {}", poni.name, name->string()));
    *name = whole;
  }
}

bool is_file_name(const std::string& detector, const fs::path& poni_file) {
  if (detector.empty() || find_named(detector).model != nullptr) return false;
  if (io::is_hdf5_name(detector) || detector.starts_with('/')) return true;
  const std::optional<fs::path> found = find_named_file(detector, poni_file);
  return found && io::Hdf5Name(*found).is_hdf5();
}

}  // namespace

Poni resolve_calibration(const std::optional<Poni>& value, const std::filesystem::path& path,
                         std::optional<int> orientation, const RunOptions& run) {
  refuse_if(value && !path.empty(), "`calibration` and `poni` both give the calibration");
  if (value) check_values(*value);
  Poni poni = value ? *value : io::read_poni(path);
  const bool is_named_by_file = poni.detector_file.empty() && is_file_name(poni.detector, path);
  if (is_named_by_file) poni.detector_file = std::exchange(poni.detector, {});
  find_files(poni, path, run);

  io::DetectorDefaults own;
  if (!poni.detector_file.empty()) own = io::read_detector_defaults(poni.detector_file);
  if (poni.sensor_material.empty()) {
    poni.sensor_material = own.sensor_material;
    poni.sensor_thickness = own.sensor_thickness;
  }
  // pyFAI refines and integrates these without the PONI file's orientation.
  const DetectorModel* model = find_named(poni.detector).model;
  const bool is_xpad = model != nullptr && model->blindness == Blindness::chip_borders;
  const bool is_passed_over = !value && (is_xpad || is_named_by_file);
  if (is_passed_over && !orientation && poni.orientation != 0 &&
      poni.orientation != own.orientation) {
    log(run, LogLevel::warning,
        "{} has the orientation {}, but pyFAI calibrates this detector in orientation {} all the "
        "same, so that is used; give `orientation` to choose",
        poni.name, poni.orientation, own.orientation);
  }
  poni.orientation = orientation.value_or(
      is_passed_over || poni.orientation == 0 ? own.orientation : poni.orientation);
  if (!poni.unknown_keys.empty()) {
    log(run, LogLevel::warning, "{} has keys that no PONI file has, and that have no effect: {}",
        poni.name, fmt::join(poni.unknown_keys, ", "));
  }
  return poni;
}

}  // namespace asterism::detector
