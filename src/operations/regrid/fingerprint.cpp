#include <fmt/ranges.h>

#include "frames/inputs.hpp"
#include "operations/regrid/problem.hpp"

namespace asterism::regrid {

const OutputKind volume_kind{"a regridded volume", {"asterism regrid --shape"}};

std::string format_command(const Problem& problem) {
  const RegridOptions& o = problem.options;
  const frames::Source& source = problem.source;
  std::string text = fmt::format(
      "asterism regrid --shape {} --scale {} --oversampling-img {} --oversampling-rot {} "
      "--distance {} --pixel-size {} --beam {} --angle-step {} --frames {},{}",
      o.side, o.scale, o.pixel_oversampling, o.angle_oversampling, problem.placement.distance,
      problem.placement.pixel_size, fmt::join(problem.placement.beam, ","), problem.angle_step,
      source.first, source.first + source.count);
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
  add("--angles", o.angles.name);
  for (const Input& mask : frames::masks_of(o.frames)) add("--mask", mask.name);
  add("--channel", o.frames.channel);
  add("--scan", o.scan_title.value_or(""));
  add("--scan-len", o.scan_length.value_or(""));
  for (const Input& input : o.frames.inputs) add("-i", input.name);
  return text;
}

}  // namespace asterism::regrid
