#include "operations/backproject/problem.hpp"

#include "base/fail.hpp"
#include "base/maths/degrees.hpp"
#include "scan/options.hpp"
#include "scan/tasks/slice_sink.hpp"

namespace asterism::backproject {
namespace {

void include(const Linear& linear, const std::array<int, 3>& sides, IndexRange& reach) {
  reach.low = std::min(reach.low, linear.first + linear.below(sides[0], sides[1], sides[2]));
  reach.high = std::max(reach.high, linear.first + linear.above(sides[0], sides[1], sides[2]));
}

}  // namespace

SliceStack::SliceStack(const BackprojectOptions& options, const scan::Scan& scan, double centre_x)
    : centre{centre_x,
             options.centre_y.value_or(options.projection_offset[1] + scan.detector_size().y / 2)},
      options_(options),
      scan_(scan) {
  const auto [left, top] = options.projection_offset;
  const scan::Place axis =
      scan.roll_of({centre[0] - left, centre[1] - top}, roll_angle_of(options)).after;
  const int width = options.half_acquisition
                        ? static_cast<int>(std::round(2 * std::max(axis.x, scan.width - axis.x)))
                        : scan.width;
  const double bin = scan.bin;
  field_of_view = width * bin;
  const GridAxis across{-(width - 1) / 2.0 * bin, bin, width};
  x = options.x_region ? scan::axis_of("`x_region`", *options.x_region) : across;
  y = options.y_region ? scan::axis_of("`y_region`", *options.y_region) : across;
  slices = {(0.5 - axis.y) * bin, bin, scan.height};
  if (options.z) slices = {*options.z, 1, 1};
  if (options.region) slices = scan::axis_of("`region`", *options.region);
  for (const double angle : scan.angles) views.push_back(sin_cos_of(angle));
  check();
}

SliceStack::SliceStack(const BackprojectOptions& options, const scan::Scan& scan,
                       projector::ScanPlacement o)
    : centre{o.centre_x.value(), o.centre_y.value()}, options_(options), scan_(scan) {
  if (is_sweep()) {
    slices = scan::axis_of("`region`", std::exchange(o.region, std::nullopt).value());
    o.z = o.z.value_or(0);
  }
  for (int slice = 0; slice < (is_sweep() ? slices.count : 1); ++slice) {
    o.centre_x = swept_or(slice, SliceParameter::x_centre, centre[0]);
    o.lamino_angle = swept_or(slice, SliceParameter::lamino_angle, o.lamino_angle);
    o.roll_angle = swept_or(slice, SliceParameter::roll_angle, o.roll_angle);
    cones_.push_back({{o, scan, options.scan.pixel_size}});
  }
  const projector::ScanVectors& usual = cones_[cones_.size() / 2].vectors;
  field_of_view = usual.field_of_view;
  x = usual.slices[0];
  y = usual.slices[1];
  if (!is_sweep()) slices = usual.slices[2];
}

std::optional<int> SliceStack::first_row() const {
  if (is_sweep()) return std::nullopt;
  const VoxelBox box = box_of({0, 1});
  const GridAxis rows = cones_.empty() ? GridAxis{-box.v_origin, 1, 0} : cones_[0].vectors.whole[2];
  return scan::first_row_of(box.z, rows);
}

void SliceStack::check() const {
  const auto [left, top] = options_.projection_offset;
  const scan::Place size = scan_.detector_size();
  // Cropped frames need not hold the origin, but the axis has to cross them.
  const bool is_sideways = scan_.right_angles % 2 != 0;
  for (const int slice : {0, slices.count - 1}) {
    const scan::Place origin = origin_of(slice);
    if ((!is_sideways || left == 0) && (origin.x < 0 || origin.x > size.x)) {
      fail_input("the centre is at x = {:.9g}, off the detector; expected {} to {}",
                 origin.x + left, left, left + size.x);
    }
    if ((is_sideways || top == 0) && (origin.y < 0 || origin.y > size.y)) {
      fail_input("the centre is at y = {}, off the detector; expected {} to {}", origin.y + top,
                 top, top + size.y);
    }
  }
  const Footprint whole = footprint({0, slices.count}, {0, scan_.views()});
  if (!whole.rows.meets(scan_.height)) {
    fail_input(
        "the region is empty: its slices land on rows {:.6g} to {:.6g}, and the frames have rows 0 "
        "to {}",
        whole.rows.low * scan_.bin, whole.rows.high * scan_.bin, scan_.frame_height() - 1);
  }
}

double SliceStack::swept_or(int slice, SliceParameter parameter, double fixed) const {
  return options_.parameter == parameter ? slices.at(slice) : fixed;
}

scan::Place SliceStack::origin_of(int slice) const {
  return {swept_or(slice, SliceParameter::x_centre, centre[0]) - options_.projection_offset[0],
          centre[1] - options_.projection_offset[1]};
}

scan::Roll SliceStack::whole_roll_of(int slice) const {
  return scan_.roll_of(origin_of(slice),
                       swept_or(slice, SliceParameter::roll_angle, roll_angle_of(options_)));
}

scan::Roll SliceStack::roll_of(int slice) const {
  const scan::Roll roll = cones_.empty() ? whole_roll_of(slice) : cone_of(slice)->vectors.roll;
  return roll.is_none() || options_.filter == RampWindow::none ? scan::Roll{} : roll;
}

VoxelBox SliceStack::box_of(const Span& span) const {
  const GridAxis z = is_sweep() ? GridAxis{options_.z.value_or(0), 1, 1}
                                : GridAxis{slices.at(span.first), slices.step, span.count};
  if (!cones_.empty())
    return {x, y, z, {0, 1}, {1, 0}, (scan_.width - 1) / 2.0, (scan_.height - 1) / 2.0};
  const auto binned = [&](const GridAxis& axis) {
    return GridAxis{axis.from / scan_.bin, axis.step / scan_.bin, axis.count};
  };
  const scan::Roll roll = whole_roll_of(span.first);
  const bool is_undone = options_.filter != RampWindow::none;
  const scan::Place origin = is_undone ? roll.after : roll.before;
  return {binned(x),
          binned(y),
          binned(z),
          sin_cos_of(swept_or(span.first, SliceParameter::lamino_angle, lamino_angle_of(options_))),
          is_undone ? SinCos{1, 0} : SinCos{roll.cosine, roll.sine},
          origin.x - 0.5,
          origin.y - 0.5};
}

Footprint SliceStack::footprint(const Span& span, const Span& some_views, int tile) const {
  Footprint footprint;
  for (int first = span.first; first < span.end(); first += is_sweep() ? 1 : span.count) {
    const VoxelBox box = box_of({first, span.count});
    if (const ConeViews* cone = cone_of(first)) {
      cone->vectors.add_footprint({box.x, box.y, box.z}, some_views, footprint);
      continue;
    }
    const std::array sides = {divide_up(x.count, tile) * tile, divide_up(y.count, tile) * tile,
                              box.z.count};
    for (int view = some_views.first; view < some_views.end(); ++view) {
      const DetectorMap detector_map = box.detector_map(views[static_cast<std::size_t>(view)]);
      include(detector_map.u, sides, footprint.columns);
      include(detector_map.v, sides, footprint.rows);
    }
  }
  return footprint;
}

}  // namespace asterism::backproject
