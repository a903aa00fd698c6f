#include "operations/backproject/options.hpp"

#include "base/checks.hpp"
#include "io/core/image_layout.hpp"
#include "scan/options.hpp"

namespace asterism::backproject {
namespace {

constexpr double furthest = 1e6;

void check_tilt(std::string_view flag, double degrees) {
  if (!(degrees > 0 && degrees < 180))
    fail_input("{} is {}; expected degrees between 0 and 180, where 90 is tomography", flag,
               degrees);
}

void check_for_stream(const BackprojectOptions& o) {
  refuse_if(!o.scan.input.empty(), "a stream takes its views from add(), not from an input");
  refuse_if(o.scan.sinograms || o.scan.ring_window,
            "sinograms and ring removal need all the views at once, which a stream does not have");
  refuse_if(!o.centre_x && o.parameter != SliceParameter::x_centre,
            "a stream cannot find the centre before its views arrive; give `centre_x`");
  refuse_if(o.find_roll,
            "a stream cannot find the roll before its views arrive; give `roll_angle`");
  refuse_if(!o.scan.views.empty(),
            "a stream takes every view that it is given, and cannot pick views");
}

}  // namespace

GridAxis axis_of(std::string_view flag, const Range& range) {
  for (const double value : {range.from, range.to, range.step})
    check_range(flag, value, -furthest, furthest);
  // A step that was rounded to a few digits must not add a slice.
  const double count = std::ceil((range.to - range.from) / range.step - 1e-4);
  if (range.step == 0 || !(count >= 1)) {
    fail_input("{} is {},{},{}, which is empty; expected from,to,step with 'to' beyond 'from'",
               flag, range.from, range.to, range.step);
  }
  if (count > io::longest_side)
    fail_input("{} has {:.0f} values; the most is {}", flag, count, io::longest_side);
  return {range.from, range.step, static_cast<int>(count)};
}

std::string_view name_of(SliceParameter parameter) {
  constexpr std::array<std::string_view, 4> names = {"z", "x-center", "lamino-angle", "roll-angle"};
  return names.at(static_cast<std::size_t>(parameter));
}

double usual_value(const BackprojectOptions& options, SliceParameter parameter, double fixed) {
  if (options.parameter != parameter) return fixed;
  const GridAxis values = axis_of("--region", *options.region);
  return values.at(values.count / 2);
}

void check_options(const BackprojectOptions& o, bool is_stream) {
  if (is_stream) check_for_stream(o);
  check_tilt("--lamino-angle", o.lamino_angle);
  check_range("--roll-angle", o.roll_angle, -180, 180);
  refuse_if(o.find_roll && (o.roll_angle != 0 || o.parameter == SliceParameter::roll_angle),
            "--roll-angle is both given and to be found");
  scan::check_options(o.format, o.output);
  check_range("--z", o.z, -furthest, furthest);
  check_range("--center", o.centre_x, -furthest, furthest);
  check_range("--center", o.centre_y, -furthest, furthest);
  for (const int offset : o.projection_offset)
    check_range("--projection-offset", offset, -furthest, furthest);
  if (o.x_region) axis_of("--x-region", *o.x_region);
  if (o.y_region) axis_of("--y-region", *o.y_region);
  if (o.parameter == SliceParameter::z) {
    refuse_if(o.z && o.region,
              "--z and --region both give the heights; --z is for one slice, or for a sweep");
  } else if (!o.region) {
    fail_input("--parameter {} needs its values; give --region from,to,step", name_of(o.parameter));
  }
  if (!o.region) return;
  const GridAxis values = axis_of("--region", *o.region);
  if (o.parameter != SliceParameter::lamino_angle) return;
  for (const int end : {0, values.count - 1}) check_tilt("a value of --region", values.at(end));
}

}  // namespace asterism::backproject
