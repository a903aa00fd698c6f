#include "operations/backproject/problem.hpp"

#include <fmt/ranges.h>

#include "base/log.hpp"
#include "base/numbers_text.hpp"
#include "codelets/backproject/tasks.hpp"
#include "operations/backproject/plan.hpp"
#include "pipeline/arrays.hpp"
#include "projector/geometry/options.hpp"
#include "scan/angles.hpp"
#include "scan/axis/axis.hpp"
#include "scan/tasks/slice_sink.hpp"

namespace asterism::backproject {
namespace {

bool is_tilted(const BackprojectOptions& options) {
  return options.parameter == SliceParameter::lamino_angle || lamino_angle_of(options) != 90;
}

/// With the middle value of a sweep.
scan::Acquisition acquisition_of(const BackprojectOptions& o, projector::ScanPlacement placement) {
  placement.roll_angle = usual_value(o, SliceParameter::roll_angle, placement.roll_angle);
  if (o.parameter == SliceParameter::roll_angle) placement.has_roll_angle = true;
  if (o.parameter == SliceParameter::x_centre) placement.centre_x = usual_value(o, o.parameter, 0);
  scan::Acquisition acquisition = projector::acquisition_of(placement);
  if (acquisition.beam == scan::Beam::parallel && is_tilted(o))
    acquisition.beam = scan::Beam::tilted;
  return acquisition;
}

/// Writes the axis into the options, and tells the scan how far its views will be turned.
SliceStack resolve_geometry(runtime::Run& run, BackprojectOptions& options,
                            projector::ScanPlacement& placement, scan::Scan& scan) {
  run.expect_at_least(least_forecast(options, scan));
  scan::RotationAxis axis = scan::resolve_axis(run, scan, acquisition_of(options, placement));
  placement.adopt(axis);
  options.centre_x = placement.centre_x;
  options.centre_y = placement.centre_y;
  options.roll_angle = axis.roll;
  options.half_acquisition = axis.half_acquisition;
  SliceStack geometry = projector::is_plain(options.beam)
                            ? SliceStack(options, scan, options.centre_x.value())
                            : SliceStack(options, scan, placement);
  if (const ConeViews* cone = geometry.cone_of(geometry.slices.count / 2)) {
    log(run.options(), LogLevel::info, "the views are {}", cone->weights.describe());
    cone->weights.check_coverage(cone->vectors, axis.outline, run.options());
    axis = cone->vectors.completed(axis, scan);
  }
  for (int slice = 0; slice < (geometry.is_sweep() ? geometry.slices.count : 1); ++slice)
    scan.most_roll = std::max(scan.most_roll, std::abs(geometry.roll_of(slice).sine));
  if (!is_tilted(options) && options.filter != RampWindow::none) {
    scan::warn_of_wide_sample(
        scan, axis,
        options.zero_padding
            ? "leave out `zero_padding`, which gives such slices a bright rim"
            : "the slices show its shapes within the circle that all views see, which "
              "`format.circular_mask` keeps, but their grey values are offset",
        run.options());
  }
  return geometry;
}

void warn_of_limits(const BackprojectOptions& options, const scan::Scan& scan,
                    const SliceStack& geometry, const RunOptions& run) {
  // A cone's weights have checked its coverage.
  if (projector::is_plain(options.beam)) {
    if (options.half_acquisition) scan::check_whole_turn(scan.angles);
    const double period = is_tilted(options) || options.half_acquisition ? 360 : 180;
    scan::warn_of_missing_views(scan::Coverage(scan.angles, period).missing, period, run);
  }
  for (const int slice : {0, geometry.slices.count - 1}) {
    if (geometry.footprint({slice, 1}, {0, scan.views()}).rows.meets(scan.height)) continue;
    log(run, LogLevel::warning,
        "some slices, such as number {}, lie beyond the detector's rows and are zero", slice);
    break;
  }
}

std::string describe_geometry(const BackprojectOptions& o, const SliceStack& geometry) {
  const auto range = [](const GridAxis& axis) {
    return fmt::format("from {:.9g} by {:.9g}", axis.from, axis.step);
  };
  const auto fixed = [&](SliceParameter parameter, double value) {
    return o.parameter == parameter ? "swept" : fmt::format("{:.9g}", value);
  };
  std::string text = fmt::format("x {}, y {}, {} {}", range(geometry.x), range(geometry.y),
                                 name_of(o.parameter), range(geometry.slices));
  if (!projector::has_vectors(o.beam)) {
    text += fmt::format("; centre {},{:.9g}, lamino angle {} (90 is tomography), roll {}",
                        fixed(SliceParameter::x_centre, geometry.centre[0]), geometry.centre[1],
                        fixed(SliceParameter::lamino_angle, lamino_angle_of(o)),
                        fixed(SliceParameter::roll_angle, roll_angle_of(o)));
  }
  if (geometry.is_sweep()) text += fmt::format(", z {}", o.z.value_or(0));
  if (o.projection_offset != std::array{0, 0})
    text += fmt::format(", offset {}", fmt::join(o.projection_offset, ","));
  if (o.half_acquisition) text += ", half acquisition";
  if (o.method == BackprojectMethod::fourier) text += "; Fourier method";
  text +=
      fmt::format("; filter {}, {} padding; ", name_of(o.filter), o.zero_padding ? "zero" : "edge");
  if (const ConeViews* cone = geometry.cone_of(0))
    return text + projector::describe_beam(o.beam) + ", " + cone->vectors.describe_units();
  return text + "attenuation per " +
         (o.scan.pixel_size ? fmt::format("metre, at pixels of {} m", *o.scan.pixel_size)
                            : "pixel");
}

io::StackHeader make_header(const BackprojectOptions& options, const scan::Scan& scan,
                            const SliceStack& geometry) {
  const ConeViews* cone = geometry.cone_of(0);
  const double pixel = cone != nullptr ? cone->vectors.voxel_metres : scan.pixel_size.value_or(0);
  const bool is_angle = options.parameter == SliceParameter::lamino_angle ||
                        options.parameter == SliceParameter::roll_angle;
  io::StackHeader header{
      .width = geometry.x.count,
      .height = geometry.y.count,
      .parameter = std::string(name_of(options.parameter)),
      .parameter_unit = is_angle ? "degree" : "pixel",
      .spacing = {pixel * std::abs(geometry.x.step), pixel * std::abs(geometry.y.step),
                  pixel * (geometry.is_sweep() ? scan.bin : std::abs(geometry.slices.step))},
      .unit = options.scan.pixel_size ? "1/m" : "1/pixel",
      .description =
          fmt::format("Asterism {} backproject: {} views from {:.6g} to {:.6g} degrees, {}; {}",
                      version(), scan.views(), scan.angles.front(), scan.angles.back(),
                      describe_steps(scan, options.scan), describe_geometry(options, geometry)) +
          scan::describe_format(options.format)};
  if (cone != nullptr) {
    header.unit = cone->vectors.value_unit;
    if (!geometry.is_sweep()) header.parameter_unit = "voxel";
  }
  for (int slice = 0; slice < geometry.slices.count; ++slice)
    header.values.push_back(geometry.slices.at(slice));
  return header;
}

/// Writes what a scanner's file says into the options.
projector::ScanPlacement resolve_placement(const runtime::Run& run, BackprojectOptions& options,
                                           bool is_stream) {
  check_options(options, is_stream);
  auto placement = projector::ScanPlacement::of(options);
  projector::resolve_options(options.scan, placement, run.options());
  options.beam = placement.beam;
  options.lamino_angle = placement.lamino_angle;
  refuse_if(!projector::is_plain(options.beam) && options.filter == RampWindow::none,
            "`filter = none` needs a parallel beam with lengths in pixels; a Projector's adjoint "
            "takes any");
  return placement;
}

scan::Scan open_scan(runtime::Run& run, BackprojectOptions& options,
                     const projector::ScanPlacement& placement,
                     const std::optional<pipeline::StreamShape>& stream) {
  if (stream) options.scan.input = "the stream";
  scan::Acquisition acquisition = acquisition_of(options, placement);
  acquisition.stream = stream;
  return scan::open_scan(run, options.scan, acquisition);
}

io::StackName name_slices(runtime::Run& run, const BackprojectOptions& options,
                          const scan::Scan& scan, SliceStack placed) {
  auto [numbers, origin, settings] =
      scan::SeriesPart(placed.slices, placed.first_row(), options.format);
  placed.slices = origin;
  for (const double angle : scan.angles) settings.add("angle", angle);
  settings.add("method", make_header(options, scan, placed).description)
      .add("size", fmt::format("{} x {}", placed.x.count, placed.y.count));
  return {"`output`", options.output, numbers, scan::slices_kind,
          pipeline::with_sample(settings, {options.scan.input})
              .add_files(run.inputs(), InputRecord::FileIdentity::samples)
              .series_key()};
}

// Before the output's folder is made.
Kernel check_slices(const runtime::Run& run, const BackprojectOptions& options,
                    const scan::Scan& scan, const SliceStack& geometry) {
  const Kernel kernel = choose_kernel(options, scan, geometry);
  log(run.options(), LogLevel::info, "{} of {} x {}: {}", counted(geometry.slices.count, "slice"),
      geometry.x.count, geometry.y.count, describe_geometry(options, geometry));
  warn_of_limits(options, scan, geometry, run.options());
  check_memory(run.engine(), options, scan, geometry);
  if (!scan.is_awaited && would_gain_from_gridding(options, scan, geometry)) {
    log(run.options(), LogLevel::info,
        "`method = fourier` makes slices of this size with a fraction of the arithmetic, and as "
        "near to the truth");
  }
  return kernel;
}

}  // namespace

Problem::Problem(runtime::Run& run, BackprojectOptions given,
                 std::optional<pipeline::StreamShape> its_stream)
    : options(std::move(given)),
      stream(its_stream),
      placement(resolve_placement(run, options, stream.has_value())),
      scan(open_scan(run, options, placement, stream)),
      geometry(resolve_geometry(run, options, placement, scan)),
      kernel(check_slices(run, options, scan, geometry)),
      gridding(kernel == Kernel::gridding ? gridding_sizes(options, scan, geometry)
                                          : GriddingSizes{}),
      name(name_slices(run, options, scan, geometry)),
      header(make_header(options, scan, geometry)) {
  run.check_outputs(name.plan, pipeline::with_sample({}, {options.scan.input})
                                   .add("method", header.description)
                                   .add("size", fmt::format("{} x {} x {}", header.width,
                                                            header.height, header.depth())));
}

double Problem::work_of(int views, int slices) const {
  if (kernel == Kernel::gridding) return GriddingTask::work_of(gridding, views, slices);
  const int depth = is_grouped(kernel) ? divide_up(slices, slice_group) * slice_group : slices;
  return static_cast<double>(geometry.slice_size()) * views * depth;
}

}  // namespace asterism::backproject
