#include "backproject/geometry.hpp"

#include "runtime/checks.hpp"
#include "runtime/degrees.hpp"

namespace asterism::backproject {
namespace {

constexpr double furthest = 1e6;

// Exact at right angles, so that tomography is recognised.
Turn turn_of(double degrees) {
  const double radians = std::remainder(degrees, 360) * radians_per_degree;
  const auto snapped = [](double value) { return std::abs(value) < 1e-14 ? 0 : value; };
  return {snapped(std::cos(radians)), snapped(std::sin(radians))};
}

Axis axis_of(std::string_view flag, const Range& range) {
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

void check_tilt(std::string_view flag, double degrees) {
  if (!(degrees > 0 && degrees < 180))
    fail_input("{} is {}; expected degrees between 0 and 180, where 90 is tomography", flag,
               degrees);
}

void include(const Linear& linear, const std::array<int, 3>& sides, Reach& reach) {
  reach.low = std::min(reach.low, linear.first + linear.below(sides[0], sides[1], sides[2]));
  reach.high = std::max(reach.high, linear.first + linear.above(sides[0], sides[1], sides[2]));
}

}  // namespace

Span Reach::within(int size) const {
  constexpr double no_weight = 1e-7;
  const auto first = static_cast<int>(std::clamp(std::floor(low + no_weight), 0.0, size - 1.0));
  const auto last = static_cast<int>(std::clamp(std::ceil(high - no_weight), 0.0, size - 1.0));
  return {first, last - first + 1};
}

std::string_view name_of(SliceParameter parameter) {
  constexpr std::array<std::string_view, 4> names = {"z", "x-center", "lamino-angle", "roll-angle"};
  return names.at(static_cast<std::size_t>(parameter));
}

double usual_value(const BackprojectOptions& options, SliceParameter parameter, double fixed) {
  if (options.parameter != parameter) return fixed;
  const Axis values = axis_of("--region", *options.region);
  return values.at(values.count / 2);
}

double centre_row(const BackprojectOptions& options, const scan::Scan& scan) {
  return options.centre_y.value_or(options.projection_offset[1] + scan.height / 2.0);
}

void check_options(const BackprojectOptions& o) {
  check_tilt("--lamino-angle", o.lamino_angle);
  check_range("--roll-angle", o.roll_angle, -180, 180);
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
  const Axis values = axis_of("--region", *o.region);
  if (o.parameter != SliceParameter::lamino_angle) return;
  for (const int end : {0, values.count - 1}) check_tilt("a value of --region", values.at(end));
}

Geometry::Geometry(const BackprojectOptions& options, const scan::Scan& scan, double centre_x)
    : centre{centre_x, centre_row(options, scan)}, options_(options) {
  const double axis = centre_x - options.projection_offset[0];
  const int width = options.half_acquisition
                        ? static_cast<int>(std::round(2 * std::max(axis, scan.width - axis)))
                        : scan.width;
  const Axis across{-(width - 1) / 2.0, 1, width};
  x = options.x_region ? axis_of("--x-region", *options.x_region) : across;
  y = options.y_region ? axis_of("--y-region", *options.y_region) : across;
  slices = {options.projection_offset[1] + 0.5 - centre[1], 1, scan.height};
  if (options.z) slices = {*options.z, 1, 1};
  if (options.region) slices = axis_of("--region", *options.region);
  for (const double angle : scan.angles) views.push_back(turn_of(angle));
  check(scan);
}

void Geometry::check(const scan::Scan& scan) const {
  const auto [left, top] = options_.projection_offset;
  for (const int slice : {0, slices.count - 1}) {
    if (centre_of(slice) < 0 || centre_of(slice) > scan.width) {
      fail_input("the centre is at x = {:.9g}, off the detector; expected {} to {}",
                 centre_of(slice) + left, left, left + scan.width);
    }
  }
  // Cropped frames need not hold the origin's row.
  if (top == 0 && (centre[1] < 0 || centre[1] > scan.height)) {
    fail_input("the centre is at y = {}, off the detector; expected 0 to {}", centre[1],
               scan.height);
  }
  const Footprint whole = footprint({0, slices.count}, {0, scan.views()});
  if (whole.rows.high <= -1 || whole.rows.low >= scan.height) {
    fail_input(
        "the region is empty: its slices land on rows {:.6g} to {:.6g}, and the frames have rows 0 "
        "to {}",
        whole.rows.low, whole.rows.high, scan.height - 1);
  }
}

Box Geometry::box_of(const Span& span) const {
  const double value = slices.at(span.first);
  const auto swept_or = [&](SliceParameter parameter, double fixed) {
    return options_.parameter == parameter ? value : fixed;
  };
  return {x,
          y,
          is_sweep() ? Axis{options_.z.value_or(0), 1, 1} : Axis{value, slices.step, span.count},
          turn_of(swept_or(SliceParameter::lamino_angle, options_.lamino_angle)),
          turn_of(swept_or(SliceParameter::roll_angle, options_.roll_angle)),
          swept_or(SliceParameter::x_centre, centre[0]) - options_.projection_offset[0] - 0.5,
          centre[1] - options_.projection_offset[1] - 0.5};
}

Footprint Geometry::footprint(const Span& span, const Span& some_views, int tile) const {
  Footprint footprint;
  for (int first = span.first; first < span.end(); first += is_sweep() ? 1 : span.count) {
    const Box box = box_of({first, span.count});
    const std::array sides = {divide_up(x.count, tile) * tile, divide_up(y.count, tile) * tile,
                              box.z.count};
    for (int view = some_views.first; view < some_views.end(); ++view) {
      const Landing landing = box.landing(views[static_cast<std::size_t>(view)]);
      include(landing.u, sides, footprint.columns);
      include(landing.v, sides, footprint.rows);
    }
  }
  return footprint;
}

}  // namespace asterism::backproject
