#include "asterism/sart.hpp"
#include "codelets/sart/tasks.hpp"
#include "runtime/fail.hpp"
#include "runtime/log.hpp"
#include "runtime/run.hpp"
#include "sart/options.hpp"
#include "sart/probes.hpp"
#include "sart/saved_slices.hpp"
#include "sart/settings.hpp"
#include "sart/stream.hpp"
#include "scan/centre.hpp"
#include "scan/probes.hpp"

namespace asterism {
namespace sart {
namespace {

std::optional<double> usual_range(const SartOptions& options) {
  if (has_vectors(options)) return std::nullopt;
  return is_fan(options) || options.half_acquisition ? 360 : 180;
}

Span settle_rows(const SartOptions& options, const scan::Scan& scan) {
  const auto [first, end] = options.detector_rows.value_or(std::array{0, scan.height});
  if (first < 0 || end <= first || end > scan.height) {
    fail_input("--rows asks for rows {} to {}; expected some of the scan's rows 0 to {}", first,
               end - 1LL, scan.height - 1);
  }
  return {first, end - first};
}

std::optional<double> settle_centre(runtime::Run& run, const SartOptions& options,
                                    const scan::Scan& scan) {
  if (has_vectors(options) || options.centre) return options.centre;
  if (is_fan(options) && !options.find_centre && !options.half_acquisition) return scan.width / 2.0;
  // In a fan, as in laminography, only the mean of a whole turn is its own mirror image.
  const scan::CentreSearch search{is_fan(options), options.half_acquisition, scan.height / 2.0, 0};
  return run.ranks().from_first(
      [&] { return find_centre(run.engine(), scan, search, run.options()); });
}

std::string describe_geometry(const SartOptions& o, std::optional<double> centre) {
  std::string text = fmt::format("{}, voxels of {}", name_of(o.geometry), o.voxel_size);
  if (!has_vectors(o)) text += fmt::format(", detector pixels of {}", o.detector_width.value_or(1));
  if (centre) text += fmt::format(", centre {:.9g}", *centre);
  if (o.source_origin)
    text += fmt::format(", source at {}, detector at {}", *o.source_origin, *o.origin_detector);
  if (o.half_acquisition) text += ", half acquisition";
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
  const auto& [options, scan, rows, shape, priors, schedule] = demand;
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
                      describe_method(options, schedule))};
  if (options.scan.pixel_size) header.unit = "1/m";
  for (int row = rows.first; row < rows.end(); ++row) header.values.push_back(row);
  return header;
}

std::vector<std::filesystem::path> format_1_inputs(const Demand& demand) {
  std::vector<std::filesystem::path> files = demand.scan.files;
  files.insert(files.end(), demand.priors.files.begin(), demand.priors.files.end());
  files.insert(files.end(), {demand.options.vectors.name, demand.options.order_file});
  return files;
}

void warn_of_tolerance(const Demand& demand, const Residuals& residuals, const RunOptions& run) {
  const int slices = demand.rows.count;
  if (!demand.options.tolerance || residuals.converged() == slices) return;
  log(run, LogLevel::warning, "{} of {} slices did not reach --tolerance {} in {} sweeps",
      slices - residuals.converged(), slices, *demand.options.tolerance, residuals.norms().size());
}

SartResult reconstruct(runtime::Run& run, const SartOptions& options) {
  check_options(options);
  const scan::Scan scan = scan::open_scan(options.scan, usual_range(options), run.options());
  run.mark("opened the scan");
  const Span rows = settle_rows(options, scan);
  const std::optional<double> centre = settle_centre(run, options, scan);
  const Geometry geometry(options, scan, centre);
  // Before the masks and start images, which may differ with the rows.
  const std::string scan_files = run.inputs().describe(runtime::InputRecord::Proof::samples);
  const Grid& grid = geometry.grid;
  check_memory(run.engine(), scan, grid, rows);
  const Priors priors(options, scan, grid, rows, run.options());
  const Schedule schedule(options, scan.views(), priors.order_position);
  const Demand demand{options, scan, rows, geometry, priors, schedule};
  const std::string about_geometry = describe_geometry(options, centre);
  log(run.options(), LogLevel::info, "{} slices of {} x {}: {}", rows.count, grid.columns,
      grid.rows, about_geometry);
  log(run.options(), LogLevel::info, "{}", describe_method(options, schedule));

  // Jobs that differ only in --rows may fill one folder.
  const io::StackName name(options.output, rows, scan::slices_kind,
                           list_settings(demand, {0, scan.height})
                               .add("files", scan_files)
                               .add("--mask", options.mask.name)
                               .add("--order", options.order_file.string())
                               .add_array(options.scan.input)
                               .series_key());
  runtime::OutputPlan outputs = name.plan;
  outputs.files.push_back({options.checkpoint.file});
  run.check(outputs, list_settings(demand, rows)
                         .add_array(options.scan.input)
                         .add("--checkpoint", options.checkpoint.file.string()));
  const auto checkpoint =
      runtime::Checkpoint::open(run, options.checkpoint, list_settings(demand, rows),
                                format_1_inputs(demand), checkpoint_shape(demand));

  std::vector<runtime::Probe> probes = {probe_for(Lanes::pixels)};
  if (lanes_for(rows.count) == Lanes::slices) probes.push_back(probe_for(Lanes::slices));
  run.prepare(probes, scan::probes_for(scan));
  const Plan plan = make_plan(run.resources(), scan, grid, rows);
  run.mark(fmt::format("{} groups of {} slices, {} at a time", plan.groups.size(),
                       plan.groups.front().count, plan.groups_in_flight));

  scan::Destination destination(run, name, make_header(demand, about_geometry));
  Residuals residuals(rows.count, options.tolerance, run.options());
  stream_slices(run, demand, plan, checkpoint.get(), destination, residuals);
  run.mark("wrote the slices");
  warn_of_tolerance(demand, residuals, run.options());
  SartResult result{grid.columns, grid.rows,         rows.count,
                    centre,       residuals.norms(), destination.finish()};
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
