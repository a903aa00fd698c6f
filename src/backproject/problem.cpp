#include "backproject/problem.hpp"

#include <fmt/ranges.h>

#include "backproject/probes.hpp"
#include "runtime/checks.hpp"
#include "runtime/log.hpp"
#include "scan/angles.hpp"
#include "scan/centre.hpp"
#include "scan/overlap.hpp"
#include "scan/probes.hpp"
#include "scan/write_task.hpp"

namespace asterism::backproject {
namespace {

bool is_tilted(const BackprojectOptions& options) {
  return options.parameter == SliceParameter::lamino_angle || options.lamino_angle != 90;
}

double settle_centre(runtime::Run& run, const BackprojectOptions& options, const scan::Scan& scan) {
  if (options.centre_x || options.parameter == SliceParameter::x_centre) {
    return usual_value(options, SliceParameter::x_centre, options.centre_x.value_or(0));
  }
  const auto [left, top] = options.projection_offset;
  const scan::CentreSearch search{is_tilted(options), options.half_acquisition,
                                  centre_row(options, scan) - top, options.roll_angle, left};
  return run.ranks().from_first(
      [&] { return find_centre(run.engine(), scan, search, run.options()); });
}

void warn_of_limits(const BackprojectOptions& options, const scan::Scan& scan,
                    const Geometry& geometry, const RunOptions& run) {
  const bool needs_whole_turn = is_tilted(options) || options.half_acquisition;
  const double missing = scan::Coverage(scan.angles, needs_whole_turn ? 360 : 180).missing;
  if (options.half_acquisition) scan::check_whole_turn(scan.angles);
  if (missing > 0)
    log(run, LogLevel::warning,
        "the views miss {:.4g} degrees of the {} that are needed, so the slices will be smeared",
        missing, needs_whole_turn ? 360 : 180);
  if (std::abs(options.roll_angle) > 1 && options.filter != RampWindow::none) {
    log(run, LogLevel::warning,
        "the filter runs along the detector's rows, which is approximate at a roll above 1 degree");
  }
  for (const int slice : {0, geometry.slices.count - 1}) {
    const Reach rows = geometry.footprint({slice, 1}, {0, scan.views()}).rows;
    if (rows.high > -1 && rows.low < scan.height) continue;
    log(run, LogLevel::warning,
        "some slices, such as number {}, lie beyond the detector's rows and are zero", slice);
    break;
  }
}

std::string describe_geometry(const BackprojectOptions& o, const Geometry& geometry) {
  const auto range = [](const Axis& axis) {
    return fmt::format("from {:.9g} by {:.9g}", axis.from, axis.step);
  };
  const auto fixed = [&](SliceParameter parameter, double value) {
    return o.parameter == parameter ? "swept" : fmt::format("{:.9g}", value);
  };
  std::string text = fmt::format(
      "x {}, y {}, {} {}; centre {},{:.9g}, lamino angle {} (90 is tomography), roll {}",
      range(geometry.x), range(geometry.y), name_of(o.parameter), range(geometry.slices),
      fixed(SliceParameter::x_centre, geometry.centre[0]), geometry.centre[1],
      fixed(SliceParameter::lamino_angle, o.lamino_angle),
      fixed(SliceParameter::roll_angle, o.roll_angle));
  if (geometry.is_sweep()) text += fmt::format(", z {}", o.z.value_or(0));
  if (o.projection_offset != std::array{0, 0})
    text += fmt::format(", offset {}", fmt::join(o.projection_offset, ","));
  if (o.half_acquisition) text += ", half acquisition";
  text += fmt::format("; filter {}, {} padding; attenuation per ", name_of(o.filter),
                      o.zero_padding ? "zero" : "edge");
  return text + (o.scan.pixel_size ? fmt::format("metre, at pixels of {} m", *o.scan.pixel_size)
                                   : "pixel");
}

io::StackHeader make_header(const BackprojectOptions& options, const scan::Scan& scan,
                            const Geometry& geometry) {
  const double pixel = scan.pixel_size.value_or(0);
  const bool is_angle = options.parameter == SliceParameter::lamino_angle ||
                        options.parameter == SliceParameter::roll_angle;
  io::StackHeader header{
      .width = geometry.x.count,
      .height = geometry.y.count,
      .parameter = std::string(name_of(options.parameter)),
      .parameter_unit = is_angle ? "degree" : "pixel",
      .spacing = {pixel * std::abs(geometry.x.step), pixel * std::abs(geometry.y.step),
                  pixel * (geometry.is_sweep() ? 1 : std::abs(geometry.slices.step))},
      .unit = options.scan.pixel_size ? "1/m" : "1/pixel",
      .description =
          fmt::format("Asterism {} backproject: {} views from {:.6g} to {:.6g} degrees, {}; {}",
                      version(), scan.views(), scan.angles.front(), scan.angles.back(),
                      describe_steps(scan, options.scan), describe_geometry(options, geometry))};
  for (int slice = 0; slice < geometry.slices.count; ++slice)
    header.values.push_back(geometry.slices.at(slice));
  return header;
}

scan::Scan open_scan(const runtime::Run& run, const BackprojectOptions& options) {
  check_options(options);
  scan::Scan scan = scan::open_scan(
      options.scan, is_tilted(options) || options.half_acquisition ? 360 : 180, run.options());
  run.mark("opened the scan");
  return scan;
}

// Slices that follow the detector's rows are numbered by them, so that jobs which differ only in
// --region may fill one folder. Any others count from 0.
io::StackName name_slices(runtime::Run& run, const Demand& demand) {
  Geometry placed = demand.geometry;
  Axis& slices = placed.slices;
  const double row = slices.from + placed.centre[1] - 0.5 - demand.options.projection_offset[1];
  const double first = std::floor(row + 1e-6);
  const bool follows_rows = !placed.is_sweep() && slices.step == 1 && first >= 0;
  const Span numbers{follows_rows ? static_cast<int>(first) : 0, slices.count};
  slices = {std::round(1e6 * (slices.from - numbers.first)) / 1e6, slices.step, 1};
  runtime::Settings settings;
  for (const double angle : demand.scan.angles) settings.add("angle", angle);
  return {demand.options.output, numbers, scan::slices_kind,
          settings.add("method", make_header(demand.options, demand.scan, placed).description)
              .add("size", fmt::format("{} x {}", placed.x.count, placed.y.count))
              .add_array(demand.options.scan.input)
              .add_files(run.inputs(), runtime::InputRecord::Proof::samples)
              .series_key()};
}

// Before the output's folder is made.
Demand check_demand(const runtime::Run& run, const Demand& demand) {
  const Geometry& geometry = demand.geometry;
  log(run.options(), LogLevel::info, "{} slices of {} x {}: {}", geometry.slices.count,
      geometry.x.count, geometry.y.count, describe_geometry(demand.options, geometry));
  warn_of_limits(demand.options, demand.scan, geometry, run.options());
  check_memory(run.engine(), demand);
  return demand;
}

}  // namespace

Problem::Problem(runtime::Run& run, const BackprojectOptions& options)
    : scan(open_scan(run, options)),
      geometry(options, scan, settle_centre(run, options, scan)),
      demand(check_demand(run, {options, scan, geometry, choose_kernel(scan, geometry)})),
      name(name_slices(run, demand)),
      header(make_header(options, scan, geometry)) {
  run.check(name.plan, runtime::Settings()
                           .add_array(options.scan.input)
                           .add("method", header.description)
                           .add("size", fmt::format("{} x {} x {}", header.width, header.height,
                                                    header.depth())));
  run.prepare(probes_for(demand.kernel), scan::probes_for(scan));
}

}  // namespace asterism::backproject
