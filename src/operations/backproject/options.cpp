#include "operations/backproject/problem.hpp"

#include "base/options.hpp"
#include "projector/geometry/options.hpp"

namespace asterism::backproject {
namespace {

constexpr auto parameter_names =
    std::to_array<std::string_view>({"z", "x-center", "lamino-angle", "roll-angle"});
constexpr auto window_names = std::to_array<std::string_view>(
    {"ramp", "shepp-logan", "cosine", "hamming", "hann", "parzen", "butterworth", "none"});

void check_for_stream(const BackprojectOptions& o) {
  refuse_if(!o.scan.input.empty(), "a stream takes its views from add(), not from an input");
  refuse_if(o.scan.sinograms || o.scan.ring_window,
            "sinograms and ring removal need all the views at once, which a stream does not have");
  refuse_if(
      !o.centre_x && o.parameter != SliceParameter::x_centre && !projector::has_vectors(o.beam),
      "a stream cannot find the centre before its views arrive; give `centre_x`");
  refuse_if(o.find_roll,
            "a stream cannot find the roll before its views arrive; give `roll_angle`");
  refuse_if(o.method == BackprojectMethod::fourier,
            "`method = fourier` needs all the views at once, which a stream does not have");
  refuse_if(!o.scan.views.empty(),
            "a stream takes every view that it is given, and cannot pick views");
}

}  // namespace

std::string_view name_of(SliceParameter parameter) {
  return parameter_names.at(static_cast<std::size_t>(parameter));
}

std::string_view name_of(RampWindow window) {
  return window_names.at(static_cast<std::size_t>(window));
}

double usual_value(const BackprojectOptions& options, SliceParameter parameter, double fixed) {
  if (options.parameter != parameter) return fixed;
  const GridAxis values = scan::axis_of("`region`", *options.region);
  return values.at(values.count / 2);
}

void check_options(const BackprojectOptions& o, bool is_stream) {
  if (is_stream) check_for_stream(o);
  check_ranges_of(o);
  refuse_if(o.find_roll && o.parameter == SliceParameter::roll_angle,
            "`roll_angle` is both given and to be found");
  scan::check_options(o.format, o.output);
  projector::refuse_option(o.beam,
                           projector::has_vectors(o.beam) && o.parameter != SliceParameter::z,
                           "a sweep of `parameter`");
  if (o.parameter == SliceParameter::z) {
    refuse_if(o.z && o.region,
              "`z` and `region` both give the heights; `z` is for one slice, or for a sweep");
  } else if (!o.region) {
    fail_input("`parameter` {} needs its values; give `region` from,to,step", name_of(o.parameter));
  }
  if (o.parameter != SliceParameter::lamino_angle) return;
  projector::refuse_option(o.beam, o.beam.geometry == ScanGeometry::fanflat,
                           "`parameter = lamino_angle`");
  const GridAxis values = scan::axis_of("`region`", o.region.value());
  for (const int end : {0, values.count - 1})
    scan::check_tilt("a value of `region`", values.at(end));
}

}  // namespace asterism::backproject

namespace asterism {

OptionTable options_of(BackprojectOptions& o) {
  using namespace backproject;
  constexpr ValueRange place{-scan::furthest_place, scan::furthest_place};
  TableBuilder table;
  projector::add_placement_options(table, o);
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
