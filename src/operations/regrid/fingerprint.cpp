#include <fmt/ranges.h>

#include "frames/inputs.hpp"
#include "operations/regrid/problem.hpp"

namespace asterism::regrid {
namespace {

// A detector that is square to the beam is given in full, and any other as the options gave it.
std::string format_detector(const Problem& problem) {
  RegridOptions o = problem.options;
  if (const auto& square = problem.instrument.square) {
    o.distance = square->distance;
    o.pixel_size = square->pixel_size;
    o.beam = square->beam;
  }
  std::string text;
  if (o.distance) text += fmt::format(" --distance {}", *o.distance);
  if (o.pixel_size) text += fmt::format(" --pixel-size {}", *o.pixel_size);
  if (o.beam) text += fmt::format(" --beam {}", fmt::join(*o.beam, ","));
  return text;
}

}  // namespace

const OutputKind volume_kind{"a regridded volume", {"asterism regrid --shape"}};

std::string format_shape(const VolumeBox& box) {
  const bool is_cube = box.size[0] == box.size[1] && box.size[1] == box.size[2];
  return is_cube ? fmt::to_string(box.size[0]) : fmt::to_string(fmt::join(box.shape(), ","));
}

std::string format_command(const Problem& problem) {
  const RegridOptions& o = problem.options;
  const frames::Source& source = problem.source;
  std::string text = fmt::format(
      "asterism regrid --shape {} --oversampling-img {} --oversampling-rot {} --angle-step {} "
      "--frames {},{}",
      format_shape(problem.box), o.pixel_oversampling, o.angle_oversampling, problem.angle_step,
      source.first, source.first + source.count);
  text += o.voxel_size ? fmt::format(" --voxel-size {}", fmt::join(*o.voxel_size, ","))
                       : fmt::format(" --scale {}", o.scale);
  if (o.centre) text += fmt::format(" --center {}", fmt::join(*o.centre, ","));
  if (o.find_centre) text += " --center auto";
  text += format_detector(problem);
  const auto add = [&](std::string_view flag, const std::string& name) {
    if (name.empty()) return;
    text += fmt::format(" {} '", flag);
    for (const char c : name) text += c == '\'' ? R"('\'')" : std::string(1, c);
    text += '\'';
  };
  if (o.frames.dummy)
    text += fmt::format(" --dummy {} --delta-dummy {}", *o.frames.dummy,
                        o.frames.delta_dummy.value_or(0));
  if (o.frames.valid_range)
    text += fmt::format(" --valid-range {}", fmt::join(*o.frames.valid_range, ","));
  if (o.orientation) text += fmt::format(" --orientation {}", *o.orientation);
  if (o.wavelength) text += fmt::format(" --wavelength {}", *o.wavelength);
  if (o.empty) text += fmt::format(" --empty {}", *o.empty);
  add("--poni", o.poni);
  add("--axis", o.axis);
  add("--arm", o.arm.value_or(""));
  add("--dark", o.dark.name);
  add("--flat", o.flat.name);
  add("--monitor", o.monitor.name);
  add("--angles", o.angles.name);
  for (const Input& mask : frames::masks_of(o.frames)) add("--mask", mask.name);
  add("--channel", o.frames.channel);
  add("--scan", o.scan_title.value_or(""));
  add("--scan-len", o.scan_length.value_or(""));
  for (const Input& input : o.frames.inputs) add("-i", input.name);
  return text;
}

}  // namespace asterism::regrid
