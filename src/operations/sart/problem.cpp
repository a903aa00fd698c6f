#include "operations/sart/problem.hpp"

#include <cmath>

#include "base/fail.hpp"
#include "base/log.hpp"
#include "base/numbers_text.hpp"
#include "operations/sart/plan.hpp"
#include "operations/sart/sweeps/saved_slices.hpp"
#include "runtime/run/checkpoint_format.hpp"
#include "scan/options.hpp"
#include "scan/stated_geometry.hpp"
#include "scan/tasks/slice_sink.hpp"

namespace asterism::sart {
namespace {

scan::Acquisition acquisition_of(const SartOptions& o) {
  const scan::Beam beam = is_fan(o) ? scan::Beam::fan : scan::Beam::parallel;
  std::optional<double> source_distance;
  if (o.source_origin && o.origin_detector)
    source_distance = (*o.source_origin + *o.origin_detector) / o.detector_width.value_or(1);
  return {.beam = has_vectors(o) ? scan::Beam::vectors : beam,
          .insists_on_parallel = o.geometry == SartGeometry::parallel,
          .centre_x = o.centre,
          .centre_y = o.centre_y,
          .centre_option = "`centre`",
          .beam_prefix = "",
          .reversal = "negate `scan.angles`, or give a negative `scan.overall_angle`",
          .roll = o.roll_angle.value_or(0),
          .find_roll = o.find_roll,
          .corrects_roll = !o.roll_angle && o.sinogram_mask.empty(),
          .half_acquisition = o.half_acquisition,
          .detects_half_acquisition = o.detects_half_acquisition,
          .source_distance = source_distance,
          .may_take_middle = !o.find_centre && !o.half_acquisition,
          .magnification = magnification_of(o)};
}

void adopt_stated_geometry(SartOptions& o, const RunOptions& run) {
  const scan::StatedGeometry stated(o.scan.input);
  if (has_vectors(o)) return;
  const bool is_cone =
      stated.geometry != ScanGeometry::parallel && stated.geometry != ScanGeometry::fanflat;
  if (stated.lamino_angle != 90 || (is_cone && !o.geometry)) {
    fail_input(
        "{} states that it is {}, which backproject and solve take{}", o.scan.input.name,
        stated.lamino_angle != 90 ? "laminography" : "a cone-beam scan",
        stated.lamino_angle != 90 ? "" : "; to treat each row as a fan, give `geometry = fanflat`");
  }
  if (o.geometry != SartGeometry::parallel &&
      stated.fill_in(o.source_origin, o.origin_detector, o.detector_width, run))
    o.geometry = SartGeometry::fanflat;
}

/// Such a run goes on with the defaults of release 0.1.0, with which it began.
bool resumes_format_1(runtime::Run& run, const SartOptions& o) {
  return !o.checkpoint.file.empty() && run.ranks().from_root([&] {
    return runtime::format_of_checkpoint(o.checkpoint.file);
  }) == 1;
}

scan::Scan open_scan(runtime::Run& run, SartOptions& options) {
  if (!resumes_format_1(run, options)) {
    adopt_stated_geometry(options, run.options());
  } else if (options.scan.ring_window == scan::ring_window_by_width) {
    options.scan.ring_window = scan::widest_usual_ring_window;
  }
  check_options(options);
  if (!options.view_order.empty()) options.order = ViewOrder::from_file;
  return scan::open_scan(run, options.scan, acquisition_of(options));
}

// Of the views, which may be binned.
Span resolve_rows(const SartOptions& options, const scan::Scan& scan) {
  const int height = scan.frame_height();
  const auto [first, end] = options.detector_rows.value_or(std::array{0, height});
  if (first < 0 || end <= first || end > height) {
    fail_input("`detector_rows` asks for rows {} to {}; expected some of the scan's rows 0 to {}",
               first, end - 1LL, height - 1);
  }
  const int start = std::min(first / scan.bin, scan.height - 1);
  return {start, std::min(divide_up(end, scan.bin), scan.height) - start};
}

ScanRays resolve_geometry(runtime::Run& run, const SartOptions& options, scan::Scan& scan,
                          const Span& rows) {
  run.expect_at_least(least_forecast(options, scan, rows.count));
  // What is wrong wherever the axis lies is refused before the views are searched for it.
  const scan::Place size = scan.detector_size();
  if (!options.centre)
    static_cast<void>(
        ScanRays(options, scan,
                 {.origin = {size.x / 2, size.y / 2}, .roll = options.roll_angle.value_or(0)}));
  scan::Acquisition acquisition = acquisition_of(options);
  const bool is_old = resumes_format_1(run, options);
  if (is_old) acquisition.corrects_roll = false;
  if (is_old && acquisition.source_distance && acquisition.may_take_middle && !options.centre) {
    acquisition.centre_x = size.x / 2;
    log(run.options(), LogLevel::warning,
        "{} was begun with the axis at the detector's middle, {}, and goes on so; delete it to "
        "have "
        "the centre found",
        options.checkpoint.file.string(), size.x / 2);
  }
  ScanRays geometry(options, scan, scan::resolve_axis(run, scan, acquisition));
  scan.most_roll = std::abs(geometry.roll.sine);
  check_memory(run.engine(), scan, geometry.grid, rows);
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
  std::string text = fmt::format("{} in {} order", counted(schedule.iterations, "iteration"),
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

io::StackHeader make_header(const SartOptions& options, const scan::Scan& scan, const Span& rows,
                            const ScanRays& shape, const Schedule& schedule) {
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
                      scan.views(), describe_steps(scan, options.scan),
                      describe_geometry(options, shape.axis), describe_method(options, schedule)) +
          scan::describe_format(options.format)};
  if (options.scan.pixel_size) header.unit = "1/m";
  for (int row = rows.first; row < rows.end(); ++row) header.values.push_back(row * scan.bin);
  return header;
}

std::vector<std::filesystem::path> format_1_inputs(const Problem& problem) {
  std::vector<std::filesystem::path> files = problem.scan.files;
  files.insert(files.end(), problem.masks_and_start.files.begin(),
               problem.masks_and_start.files.end());
  files.insert(files.end(), {problem.options.vectors.name, problem.options.order_file});
  return files;
}

// Of what the views show that no image on this grid can explain.
void warn_of_outline(const Problem& problem, const RunOptions& run) {
  const ScanRays& geometry = problem.geometry;
  scan::warn_of_background(geometry.axis, "SART", run);
  if (has_vectors(problem.options) ||
      std::max(geometry.grid.columns, geometry.grid.rows) > 1.1 * geometry.field_of_view)
    return;
  scan::warn_of_wide_sample(
      problem.scan, geometry.axis,
      "give a `size` that holds all of it, or the slices will have a bright rim", run);
}

// It makes the output's folder, so all that can refuse the job comes before.
io::StackName name_slices(const runtime::Run& run, const Problem& problem) {
  const SartOptions& options = problem.options;
  const Grid& grid = problem.geometry.grid;
  log(run.options(), LogLevel::info, "{} of {} x {}: {}", counted(problem.rows.count, "slice"),
      grid.columns, grid.rows, describe_geometry(options, problem.geometry.axis));
  log(run.options(), LogLevel::info, "{}", describe_method(options, problem.schedule));
  warn_of_outline(problem, run.options());
  // Jobs that differ only in their rows may fill one folder, unless each finds its own window.
  const bool finds_window = options.format.type != OutputType::float32 && !options.format.window;
  const runtime::RunFingerprint settings =
      list_settings(problem, finds_window ? problem.rows : Span{0, problem.scan.height})
          .add("files", problem.scan_files + scan::describe_format(options.format))
          .add("mask", options.mask.name)
          .add("order", options.order_file.string());
  return {"`output`", options.output, problem.rows, scan::slices_kind,
          pipeline::with_sample(settings, {options.scan.input}).series_key()};
}

}  // namespace

Problem::Problem(runtime::Run& run, SartOptions given)
    : options(std::move(given)),
      scan(open_scan(run, options)),
      rows(resolve_rows(options, scan)),
      geometry(resolve_geometry(run, options, scan, rows)),
      scan_files(run.inputs().describe(InputRecord::FileIdentity::samples)),
      masks_and_start(options, scan, geometry.grid, rows, run.options()),
      schedule(options, scan, masks_and_start.order_position),
      header(make_header(options, scan, rows, geometry, schedule)),
      name(name_slices(run, *this)) {
  OutputPlan outputs = name.plan;
  outputs.files.push_back({options.checkpoint.file});
  run.check_outputs(outputs, pipeline::with_sample(list_settings(*this, rows), {options.scan.input})
                                 .add("checkpoint", options.checkpoint.file.string()));
  run.open_checkpoint(options.checkpoint, list_settings(*this, rows), format_1_inputs(*this),
                      checkpoint_shape(*this));
}

}  // namespace asterism::sart
