#include "asterism/sart.hpp"
#include "base/fail.hpp"
#include "base/log.hpp"
#include "codelets/sart/tasks.hpp"
#include "operations/sart/fingerprint.hpp"
#include "operations/sart/options.hpp"
#include "operations/sart/stream.hpp"
#include "operations/sart/sweeps/saved_slices.hpp"
#include "operations/sart/warnings.hpp"
#include "operations/sart/workloads.hpp"
#include "runtime/run/run.hpp"
#include "scan/tasks/workloads.hpp"

namespace asterism {
namespace sart {
namespace {

scan::Acquisition acquisition_of(const SartOptions& o) {
  const scan::Beam beam = is_fan(o) ? scan::Beam::fan : scan::Beam::parallel;
  return {.beam = has_vectors(o) ? scan::Beam::vectors : beam,
          .centre_x = o.centre,
          .centre_y = o.centre_y,
          .roll = o.roll_angle,
          .find_roll = o.find_roll,
          .half_acquisition = o.half_acquisition,
          .detects_half_acquisition = o.detects_half_acquisition,
          .insists_on_centre = o.find_centre,
          .magnification = magnification_of(o)};
}

// Of the views, which may be binned.
Span resolve_rows(const SartOptions& options, const scan::Scan& scan) {
  const int height = scan.frame_height();
  const auto [first, end] = options.detector_rows.value_or(std::array{0, height});
  if (first < 0 || end <= first || end > height) {
    fail_input("--rows asks for rows {} to {}; expected some of the scan's rows 0 to {}", first,
               end - 1LL, height - 1);
  }
  const int start = std::min(first / scan.bin, scan.height - 1);
  return {start, std::min(divide_up(end, scan.bin), scan.height) - start};
}

ScanRays resolve_geometry(runtime::Run& run, const SartOptions& options,
                          const scan::Acquisition& acquisition, scan::Scan& scan) {
  // What is wrong wherever the axis lies is refused before the views are searched for it.
  const scan::Place size = scan.detector_size();
  if (!options.centre)
    static_cast<void>(
        ScanRays(options, scan, {.origin = {size.x / 2, size.y / 2}, .roll = options.roll_angle}));
  ScanRays geometry(options, scan, scan::resolve_axis(run, scan, acquisition));
  scan.most_roll = std::abs(geometry.roll.sine);
  return geometry;
}

std::string describe_geometry(const SartOptions& o, const scan::RotationAxis& axis) {
  std::string text = fmt::format("{}, voxels of {}", name_of(o.geometry), voxel_size_of(o));
  if (!has_vectors(o)) text += fmt::format(", detector pixels of {}", o.detector_width.value_or(1));
  if (!has_vectors(o)) text += fmt::format(", centre {:.9g}", axis.origin.x);
  if (axis.roll != 0) text += fmt::format(",{:.9g}, roll {:.9g}", axis.origin.y, axis.roll);
  if (o.source_origin)
    text += fmt::format(", source at {}, detector at {}", *o.source_origin, *o.origin_detector);
  if (axis.half_acquisition) text += ", half acquisition";
  return text + fmt::format(", rows in {}'s order; attenuation per {}",
                            o.flip_rows ? "backproject" : "ASTRA",
                            o.scan.pixel_size ? "metre" : "unit of these lengths");
}

std::string describe_method(const SartOptions& o, const Schedule& schedule) {
  const std::array<std::string, 4> orders = {
      "golden", "sequential", fmt::format("random (seed {})", o.seed.value_or(0)), "custom"};
  std::string text = fmt::format("{} iterations in {} order", schedule.iterations,
                                 orders.at(static_cast<std::size_t>(o.order)));
  if (schedule.first > 0) text += fmt::format(" from its entry {}", schedule.first);
  if (o.tolerance) text += fmt::format(" or to a tolerance of {}", *o.tolerance);
  text += fmt::format(", relaxation {}", o.relaxation);
  if (o.minimum) text += fmt::format(", at least {}", *o.minimum);
  if (o.maximum) text += fmt::format(", at most {}", *o.maximum);
  if (!o.mask.empty()) text += ", a mask";
  if (!o.sinogram_mask.empty()) text += ", a sinogram mask";
  if (!o.start.empty()) text += ", a start image";
  return text;
}

io::StackHeader make_header(const Demand& demand, const std::string& geometry) {
  const auto& [options, scan, rows, shape, masks_and_start, schedule] = demand;
  const double pixel = scan.pixel_size.value_or(0);
  io::StackHeader header{
      .width = shape.grid.columns,
      .height = shape.grid.rows,
      .parameter = "row",
      .parameter_unit = "pixel",
      .spacing = {pixel * shape.voxel_side, pixel * shape.voxel_side, pixel * shape.ray_spacing},
      .unit = shape.voxel_size == shape.voxel_side ? "1/pixel" : "",
      .description =
          fmt::format("Asterism {} sart: {}; {} views, {}; {}; {}", version(),
                      describe_continuation(options, schedule.position_after(schedule.iterations)),
                      scan.views(), describe_steps(scan, options.scan), geometry,
                      describe_method(options, schedule)) +
          scan::describe_format(options.format)};
  if (options.scan.pixel_size) header.unit = "1/m";
  for (int row = rows.first; row < rows.end(); ++row) header.values.push_back(row * scan.bin);
  return header;
}

std::vector<std::filesystem::path> format_1_inputs(const Demand& demand) {
  std::vector<std::filesystem::path> files = demand.scan.files;
  files.insert(files.end(), demand.masks_and_start.files.begin(),
               demand.masks_and_start.files.end());
  files.insert(files.end(), {demand.options.vectors.name, demand.options.order_file});
  return files;
}

SartResult reconstruct(runtime::Run& run, const SartOptions& options) {
  check_options(options);
  const scan::Acquisition acquisition = acquisition_of(options);
  scan::Scan scan = scan::open_scan(run, options.scan, acquisition);
  run.log_stage("opened the scan");
  const Span rows = resolve_rows(options, scan);
  const ScanRays geometry = resolve_geometry(run, options, acquisition, scan);
  const scan::RotationAxis& axis = geometry.axis;
  // Before the masks and start images, which may differ with the rows.
  const std::string scan_files = run.inputs().describe(InputRecord::FileIdentity::samples);
  const Grid& grid = geometry.grid;
  check_memory(run.engine(), scan, grid, rows);
  const MasksAndStart masks_and_start(options, scan, grid, rows, run.options());
  const Schedule schedule(options, scan, masks_and_start.order_position);
  const Demand demand{options, scan, rows, geometry, masks_and_start, schedule};
  const std::string about_geometry = describe_geometry(options, axis);
  log(run.options(), LogLevel::info, "{} slices of {} x {}: {}", rows.count, grid.columns,
      grid.rows, about_geometry);
  log(run.options(), LogLevel::info, "{}", describe_method(options, schedule));

  warn_of_outline(demand, run.options());

  // Jobs that differ only in --rows may fill one folder, unless each finds its own window.
  const bool finds_window = options.format.type != OutputType::float32 && !options.format.window;
  const io::StackName name(options.output, rows, scan::slices_kind,
                           list_settings(demand, finds_window ? rows : Span{0, scan.height})
                               .add("files", scan_files + scan::describe_format(options.format))
                               .add("--mask", options.mask.name)
                               .add("--order", options.order_file.string())
                               .add_array(options.scan.input)
                               .series_key());
  OutputPlan outputs = name.plan;
  outputs.files.push_back({options.checkpoint.file});
  run.check_outputs(outputs, list_settings(demand, rows)
                                 .add_array(options.scan.input)
                                 .add("--checkpoint", options.checkpoint.file.string()));
  const auto checkpoint =
      runtime::Checkpoint::open(run, options.checkpoint, list_settings(demand, rows),
                                format_1_inputs(demand), checkpoint_shape(demand));

  std::vector<runtime::CalibrationWorkload> workloads = {workload_for(Lanes::pixels)};
  if (lanes_for(rows.count) == Lanes::slices) workloads.push_back(workload_for(Lanes::slices));
  run.calibrate(workloads, scan::workloads_for(scan, options.format));
  const Plan plan = make_plan(run.resources(), scan, grid, rows);
  run.log_stage(fmt::format("{} groups of {} slices, {} at a time", plan.groups.size(),
                            plan.groups.front().count, plan.groups_in_flight));

  scan::SliceSink sink(
      run, name, make_header(demand, about_geometry), options.format,
      {{(1 - grid.columns) / 2.0, (1 - grid.rows) / 2.0}, {1, 1}, geometry.field_of_view / 2});
  Residuals residuals(rows.count, options.tolerance, run.options());
  stream_slices(run, demand, plan, checkpoint.get(), sink, residuals);
  run.log_stage("wrote the slices");
  if (run.ranks().is_root()) warn_of_residuals(demand, residuals, run.options());
  SartResult result{
      grid.columns,      grid.rows,
      rows.count,        has_vectors(options) ? std::nullopt : std::optional(axis.origin.x),
      residuals.norms(), sink.finish(),
      axis.origin.y,     axis.roll};
  run.finish(codelet_of<UpdateArguments>(lanes_for(plan.groups.front().count)));
  if (checkpoint) checkpoint->discard();
  return result;
}

}  // namespace
}  // namespace sart

SartResult reconstruct_sart(Runtime& runtime, const SartOptions& options, const RunOptions& run) {
  return runtime::Run::perform(runtime.engine(), run,
                               [&](runtime::Run& own) { return sart::reconstruct(own, options); });
}

}  // namespace asterism
