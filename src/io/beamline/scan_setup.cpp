#include "io/beamline/scan_setup.hpp"

#include <cmath>
#include <map>

#include "base/fail.hpp"
#include "base/maths/degrees.hpp"
#include "io/core/text.hpp"
#include "io/stacks/hdf5_frames.hpp"

namespace asterism::io {
namespace {

using Units = std::map<std::string, double>;
using SetupPaths = std::initializer_list<const char*>;

// Nothing if it is absent, or is no number. Some beamlines save numbers as text.
std::optional<double> read_number(const Hdf5File& file, const std::string& path) try {
  if (!file.has_link(path)) return std::nullopt;
  if (const std::string text = file.text(path); !text.empty()) return to_number(trimmed(text));
  const double value = read_hdf5_numbers(file, path).front();
  return std::isfinite(value) ? std::optional(value) : std::nullopt;
} catch (const InputError&) {
  return std::nullopt;
}

std::string unit_of(const Hdf5File& file, const std::string& path) {
  std::string unit = lower_case(trimmed(file.attribute(path, "units")));
  if (unit.size() > 3 && unit.ends_with('s')) unit.pop_back();
  return unit;
}

/// The first of these paths that has a positive value. `infer` gives the unit of one without any.
std::optional<double> read_quantity(const Hdf5File& file, const std::string& group,
                                    SetupPaths paths, const Units& units,
                                    double (*infer)(double) = nullptr) {
  for (const char* path : paths) {
    const double value = read_number(file, group + path).value_or(0);
    const std::string unit = unit_of(file, group + path);
    double factor = units.contains(unit) ? units.at(unit) : 0;
    if (unit.empty() && infer != nullptr) factor = infer(value);
    if (value * factor > 0) return value * factor;
  }
  return std::nullopt;
}

Units units_of_length() {
  return {{"m", 1},
          {"meter", 1},
          {"metre", 1},
          {"cm", 1e-2},
          {"centimeter", 1e-2},
          {"mm", 1e-3},
          {"millimeter", 1e-3},
          {"millimetre", 1e-3},
          {"um", 1e-6},
          {"µm", 1e-6},
          {"μm", 1e-6},
          {"micron", 1e-6},
          {"micrometer", 1e-6},
          {"micrometre", 1e-6},
          {"nm", 1e-9},
          {"nanometer", 1e-9}};
}

std::optional<double> read_length(const Hdf5File& file, const std::string& group, SetupPaths paths,
                                  double (*infer)(double) = nullptr) {
  return read_quantity(file, group, paths, units_of_length(), infer);
}

// NeXus counts along the beam, so the value should be negative, but files have either sign.
std::optional<double> read_source_distance(const Hdf5File& file, const std::string& entry) {
  const std::string path = entry + "/instrument/source/distance";
  const double value = std::abs(read_number(file, path).value_or(0));
  const double metres = value * units_of_length()[unit_of(file, path)];
  return metres > 0 ? std::optional(metres) : std::nullopt;
}

std::optional<double> read_energy(const Hdf5File& file, const std::string& group,
                                  SetupPaths paths) {
  constexpr double kev_per_joule = 6.241509074e15;
  // X-rays have sizes in these three units that do not overlap.
  const auto infer = [](double value) {
    if (value < 1e-10) return kev_per_joule;
    if (value >= 2000) return 1e-3;
    return value <= 200 ? 1.0 : 0.0;
  };
  return read_quantity(file, group, paths,
                       {{"kev", 1}, {"kiloelectron_volt", 1}, {"ev", 1e-3}, {"j", kev_per_joule}},
                       infer);
}

std::optional<double> read_degrees(const Hdf5File& file, const std::string& path) {
  const std::optional<double> value = read_number(file, path);
  if (value && unit_of(file, path).starts_with("rad")) return *value / radians_per_degree;
  return value;
}

std::optional<bool> read_switch(const Hdf5File& file, const std::string& path) {
  const std::string text = lower_case(file.text(path));
  if (text == "true" || text == "false") return text == "true";
  const std::optional<double> value = read_number(file, path);
  return value ? std::optional(*value != 0) : std::nullopt;
}

// In NeXus's own frame, x is level, y points up and z runs along the beam. Before version 2 of
// their layout, ESRF's files had x along the beam, y level and z up.
bool has_esrf_axes(const Hdf5File& file, const std::string& entry) {
  const std::string frame = lower_case(file.attribute(entry, "NeXus_Coordinate_System"));
  if (!frame.empty()) return frame != "mcstas";
  const std::vector<double> version = file.attribute_numbers(entry, "version", 1);
  return !version.empty() && version[0] < 2;
}

// 0 for x, 1 for y and 2 for z.
std::optional<int> axis_of(const Hdf5File& file, const std::string& path) {
  const std::vector<double> vector = file.attribute_numbers(path, "vector", 3);
  for (int axis = 0; axis < 3; ++axis) {
    const bool is_named = path.ends_with(fmt::format("/r{}", "xyz"[axis]));
    if (vector.empty() ? is_named : std::abs(vector[static_cast<std::size_t>(axis)]) > 0.999)
      return axis;
  }
  return std::nullopt;
}

Orientation read_flips(const Hdf5File& file, const std::string& entry) {
  constexpr int level = 0;
  constexpr int up = 1;
  const std::string detector = entry + "/instrument/detector";
  Orientation flips;
  for (const std::string& path : file.links_in(detector + "/transformations")) {
    const std::string type = file.attribute(path, "transformation_type");
    if (!type.empty() && type != "rotation") continue;
    const double degrees = read_degrees(file, path).value_or(0);
    const std::optional<int> axis = axis_of(file, path);
    if (!axis || std::abs(std::remainder(degrees, 360)) < 179.9) continue;
    const int about = has_esrf_axes(file, entry) ? (*axis + 2) % 3 : *axis;
    flips.reverses_columns = flips.reverses_columns != (about != level);
    flips.reverses_rows = flips.reverses_rows != (about != up);
  }
  // The older way of saying the same.
  return {false, read_switch(file, detector + "/x_flipped").value_or(flips.reverses_columns),
          read_switch(file, detector + "/y_flipped").value_or(flips.reverses_rows)};
}

}  // namespace

ScanSetup read_nxtomo_setup(const Hdf5File& file, const std::string& entry) {
  const std::string detector = entry + "/instrument/detector";
  return {.energy = read_energy(file, entry,
                                {"/instrument/beam/incident_energy", "/beam/incident_energy",
                                 "/instrument/monochromator/energy"}),
          .detector_pixel_size = read_length(file, detector, {"/x_pixel_size"}),
          .detector_distance = read_length(file, detector, {"/distance"}),
          .source_distance = read_source_distance(file, entry),
          .sample_pixel_size = read_length(file, entry, {"/sample/x_pixel_size"}),
          .propagation_distance = read_length(file, entry, {"/sample/propagation_distance"}),
          .orientation = read_flips(file, entry),
          .is_half_field = lower_case(file.text(detector + "/field_of_view")) == "half" ||
                           read_switch(file, detector + "/half_acquisition").value_or(false)};
}

ScanSetup read_exchange_setup(const Hdf5File& file) {
  const std::string instrument = "/measurement/instrument";
  // The standard's default is metres, but many files mean micrometres or millimetres.
  const auto metres_if_tiny = [](double value) { return value < 1e-4 ? 1.0 : 0.0; };
  const auto metres_if_short = [](double value) { return value < 1 ? 1.0 : 0.0; };
  ScanSetup setup{
      .energy = read_energy(file, instrument, {"/monochromator/energy", "/source/energy"}),
      .detector_pixel_size =
          read_length(file, instrument,
                      {"/detection_system/objective/resolution", "/objective/resolution",
                       "/detector/actual_pixel_size_x", "/detector/x_actual_pixel_size"},
                      metres_if_tiny),
      .detector_distance =
          read_length(file, instrument,
                      {"/sample/detector_distance", "/sample_motor_stack/detector_distance",
                       "/detector/distance", "/camera_motor_stack/setup/camera_distance",
                       "/detector_motor_stack/setup/z"},
                      metres_if_short)};
  if (!setup.detector_pixel_size) {
    setup.detector_pixel_size =
        read_length(file, instrument + "/detector",
                    {"/pixel_size_x", "/x_pixel_size", "/pixel_size"}, metres_if_tiny);
    for (const char* objective : {"/detection_system/objective", "/objective"}) {
      const double times = read_number(file, instrument + objective + "/magnification").value_or(0);
      if (!setup.detector_pixel_size || times <= 0) continue;
      *setup.detector_pixel_size /= times;
      break;
    }
  }
  for (const auto& [start, step] : {std::pair("rotation/rotation_start", "rotation/rotation_step"),
                                    {"rotation/start", "rotation/step"},
                                    {"setup/rotation_start_angle", "setup/angular_step"}}) {
    const std::string group = "/process/acquisition/";
    const double degrees = read_degrees(file, group + step).value_or(0);
    if (degrees != 0 && !setup.rotation)
      setup.rotation = {read_degrees(file, group + start).value_or(0), degrees};
  }
  return setup;
}

}  // namespace asterism::io
