#include "operations/backproject/problem.hpp"

#include "base/options.hpp"
#include "io/core/image_layout.hpp"
#include "scan/options.hpp"

namespace asterism::backproject {
namespace {

constexpr double furthest = 1e6;
constexpr auto parameter_names =
    std::to_array<std::string_view>({"z", "x-center", "lamino-angle", "roll-angle"});
constexpr auto window_names = std::to_array<std::string_view>(
    {"ramp", "shepp-logan", "cosine", "hamming", "hann", "parzen", "butterworth", "none"});

void check_tilt(std::string_view option, double degrees) {
  if (!(degrees > 0 && degrees < 180))
    fail_input("{} is {}; expected degrees between 0 and 180, where 90 is tomography", option,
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
  refuse_if(o.method == BackprojectMethod::fourier,
            "`method = fourier` needs all the views at once, which a stream does not have");
  refuse_if(!o.scan.views.empty(),
            "a stream takes every view that it is given, and cannot pick views");
}

}  // namespace

GridAxis axis_of(std::string_view option, const Range& range) {
  for (const double value : {range.from, range.to, range.step})
    check_range(option, value, -furthest, furthest);
  // A step that was rounded to a few digits must not add a slice.
  const double count = std::ceil((range.to - range.from) / range.step - 1e-4);
  if (range.step == 0 || !(count >= 1)) {
    fail_input("{} is {},{},{}, which is empty; expected from,to,step with 'to' beyond 'from'",
               option, range.from, range.to, range.step);
  }
  if (count > io::longest_side)
    fail_input("{} has {:.0f} values; the most is {}", option, count, io::longest_side);
  return {range.from, range.step, static_cast<int>(count)};
}

std::string_view name_of(SliceParameter parameter) {
  return parameter_names.at(static_cast<std::size_t>(parameter));
}

std::string_view name_of(RampWindow window) {
  return window_names.at(static_cast<std::size_t>(window));
}

double usual_value(const BackprojectOptions& options, SliceParameter parameter, double fixed) {
  if (options.parameter != parameter) return fixed;
  const GridAxis values = axis_of("`region`", *options.region);
  return values.at(values.count / 2);
}

void check_options(const BackprojectOptions& o, bool is_stream) {
  if (is_stream) check_for_stream(o);
  check_ranges_of(o);
  check_tilt("`lamino_angle`", o.lamino_angle);
  refuse_if(o.find_roll && (o.roll_angle != 0 || o.parameter == SliceParameter::roll_angle),
            "`roll_angle` is both given and to be found");
  scan::check_options(o.format, o.output);
  if (o.x_region) axis_of("`x_region`", *o.x_region);
  if (o.y_region) axis_of("`y_region`", *o.y_region);
  if (o.parameter == SliceParameter::z) {
    refuse_if(o.z && o.region,
              "`z` and `region` both give the heights; `z` is for one slice, or for a sweep");
  } else if (!o.region) {
    fail_input("`parameter` {} needs its values; give `region` from,to,step", name_of(o.parameter));
  }
  if (!o.region) return;
  const GridAxis values = axis_of("`region`", *o.region);
  if (o.parameter != SliceParameter::lamino_angle) return;
  for (const int end : {0, values.count - 1}) check_tilt("a value of `region`", values.at(end));
}

}  // namespace asterism::backproject

namespace asterism {

OptionTable options_of(BackprojectOptions& o) {
  using namespace backproject;
  constexpr ValueRange place{-furthest, furthest};
  TableBuilder table;
  table.nest("scan", options_of(o.scan));

  table.heading("Geometry (lengths in detector pixels, angles in degrees)");
  table.add("centre_x", "--center", &o.centre_x,
            "Where the origin lands; pixel i covers i to i + 1",
            {.range = place, .otherwise = "auto, and height / 2", .form = "X[,Y]|auto[,Y]"});
  table.add("lamino_angle", "--lamino-angle", &o.lamino_angle,
            "Between the axis and the beam; 90 is tomography", {.unit = "degrees"});
  table.add("projection_offset", "--projection-offset", &o.projection_offset,
            "Of cropped frames on the detector",
            {.range = place, .otherwise = "0,0", .form = "X,Y"});
  scan::add_axis_options(table, o);
  scan::add_output_options(table, o);

  table.heading("Slices");
  table.add("x_region", "--x-region", &o.x_region, "From the axis; TO is left out",
            {.otherwise = "the detector's width"});
  table.add("y_region", "--y-region", &o.y_region, "The same for the rows of a slice");
  table.add("region", "--region", &o.region, "The values of `parameter`",
            {.otherwise = "a slice for each detector row"});
  table.add("parameter", "--parameter", choice(o.parameter, parameter_names),
            "What changes from slice to slice");
  table.add("z", "--z", &o.z, "Only the slice at this height, or the one that a sweep repeats",
            {.range = place, .otherwise = "0"});
  table.add("method", "--method", choice(o.method, {"direct", "fourier"}),
            "Where the views are summed; fourier is faster for large slices of tomography");
  table.add("filter", "--filter", choice(o.filter, window_names), "The window of the ramp");
  table.add("zero_padding", "--padding", choice(o.zero_padding, {"edge", "zero"}),
            "Of the rows for the filter");
  return table.rows();
}

}  // namespace asterism
