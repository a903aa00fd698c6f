#include "operations/solve/problem.hpp"

#include "base/log.hpp"
#include "base/numbers_text.hpp"
#include "operations/solve/saved_state.hpp"
#include "pipeline/memory_budget.hpp"
#include "projector/geometry/options.hpp"
#include "scan/slice_title.hpp"
#include "scan/tasks/slice_sink.hpp"

namespace asterism::solve {
namespace {

projector::ScanPlacement resolve_placement(const runtime::Run& run, SolveOptions& options) {
  check_options(options);
  auto placement = projector::ScanPlacement::of(options);
  projector::resolve_options(options.scan, placement, run.options());
  return placement;
}

projector::ScanVectors resolve_geometry(runtime::Run& run, const SolveOptions& options,
                                        projector::ScanPlacement& placement, scan::Scan& scan) {
  const scan::RotationAxis axis = scan::resolve_axis(run, scan, acquisition_of(placement));
  placement.adopt(axis);
  projector::ScanVectors vectors(placement, scan, options.scan.pixel_size);
  scan.most_roll = std::abs(vectors.roll.sine);
  scan::warn_of_background(axis, "solve", run.options());
  const GridAxis& x = vectors.slices[0];
  if (placement.lamino_angle == 90 && x.count * std::abs(x.step) <= 1.1 * vectors.field_of_view) {
    scan::warn_of_wide_sample(scan, vectors.completed(axis, scan),
                              "give an `x_region` and a `y_region` that hold all of it, or the "
                              "slices will have a bright rim",
                              run.options());
  }
  return vectors;
}

solvers::ArrayCounts arrays_of(Algorithm algorithm) {
  if (algorithm == Algorithm::total_variation) return solvers::total_variation_arrays;
  return algorithm == Algorithm::cgls ? solvers::cgls_arrays : solvers::sirt_arrays;
}

int iterations_of(const SolveOptions& o) {
  const bool is_quick = o.algorithm == Algorithm::os_sart || o.algorithm == Algorithm::cgls;
  return o.iterations.value_or((is_quick ? 10 : 100) * (o.tolerance ? 10 : 1));
}

int subsets_of(const SolveOptions& o, int views) {
  if (o.algorithm != Algorithm::os_sart) return 1;
  if (o.subsets > views)
    fail_input("`subsets` is {}; expected at most the {} views", *o.subsets, views);
  return o.subsets.value_or(std::max(divide_up(views, 20), std::min(10, views)));
}

io::FrameSet open_start(const Problem& problem, const RunOptions& run) {
  const Input& input = problem.options.start;
  if (input.empty()) return {};
  refuse_if(problem.domain.has_more_across,
            "`start` must span the field of view, since zeros around it would be a worse start "
            "than none; leave out `x_region` and `y_region`, or give `is_sample_in_regions`");
  const projector::VolumeAxes& slices = problem.vectors.slices;
  const io::FrameSet set = scan::open_frames(input, {}, run);
  const io::Frames::Description& about = set.frames->about;
  if (about.width != slices[0].count || about.height != slices[1].count ||
      set.size() != slices[2].count) {
    fail_input("`start` {} has {} of {} x {}; expected {} of {} x {}, like the result", input.name,
               counted(set.size(), "slice"), about.width, about.height, slices[2].count,
               slices[0].count, slices[1].count);
  }
  set.require_all();
  const scan::SliceTitle title("`start`", input, set);
  if (title.is_per_metre() && !problem.options.scan.pixel_size)
    fail_input("`start` {} holds attenuation per metre; give this run the same `scan.pixel_size`",
               input.name);
  return title.prepare(set, true, run);
}

std::string describe_geometry(const Problem& problem, const projector::VolumeAxes& slices) {
  const projector::ScanPlacement& o = problem.placement;
  std::string text;
  for (char name = 'x'; const GridAxis& axis : slices)
    text += fmt::format("{} from {:.9g} by {:.9g}, ", name++, axis.from, axis.step);
  if (!projector::has_vectors(o.beam)) {
    text += fmt::format("centre {:.9g},{:.9g}, lamino angle {:.9g}, roll {:.9g}, ",
                        o.centre_x.value(), o.centre_y.value(), o.lamino_angle, o.roll_angle);
  }
  return text + projector::describe_beam(o.beam) + ", " + problem.vectors.describe_units();
}

std::string describe_method(const Problem& problem) {
  const SolveOptions& o = problem.options;
  std::string text =
      fmt::format("{}, {}", name_of(o.algorithm), counted(problem.iterations, "iteration"));
  if (o.tolerance) text += fmt::format(" or to a tolerance of {}", *o.tolerance);
  if (o.algorithm == Algorithm::os_sart)
    text += fmt::format(", {}", counted(problem.subsets, "subset"));
  if (o.is_sample_in_regions) text += ", nothing outside the regions";
  if (o.relaxation) text += fmt::format(", relaxation {}", *o.relaxation);
  if (o.tv_weight) text += fmt::format(", weight {}", *o.tv_weight);
  if (o.minimum) text += fmt::format(", at least {}", *o.minimum);
  if (o.maximum) text += fmt::format(", at most {}", *o.maximum);
  return o.start.empty() ? text : text + ", from a start";
}

io::StackHeader make_header(const Problem& problem) {
  const auto& [x, y, z] = problem.vectors.slices;
  const double voxel = problem.vectors.voxel_metres;
  io::StackHeader header{
      .width = x.count,
      .height = y.count,
      .parameter = "z",
      .parameter_unit = "voxel",
      .spacing = {voxel * std::abs(x.step), voxel * std::abs(y.step), voxel * std::abs(z.step)},
      .unit = problem.vectors.value_unit,
      .description = fmt::format("Asterism {} solve: {}; {} views, {}; {}", version(),
                                 describe_method(problem), problem.scan.views(),
                                 describe_steps(problem.scan, problem.options.scan),
                                 describe_geometry(problem, problem.vectors.slices)) +
                     scan::describe_format(problem.options.format)};
  for (int slice = 0; slice < z.count; ++slice) header.values.push_back(z.at(slice));
  return header;
}

/// All that shapes these slices, beside the input files.
runtime::RunFingerprint list_settings(const Problem& problem, const projector::VolumeAxes& slices,
                                      runtime::RunFingerprint settings = {}) {
  const ScanOptions& scan = problem.options.scan;
  settings.add("operation", "solve")
      .add("method", describe_method(problem))
      .add("steps", describe_steps(problem.scan, scan))
      .add("geometry", describe_geometry(problem, slices))
      .add("length of the values", fmt::format("{:.9g}", problem.vectors.value_length))
      .add("size", fmt::format("{} x {} x {}", slices[0].count, slices[1].count, slices[2].count))
      .add("views", projector::checksum_of(problem.vectors.geometry));
  for (const Input* input :
       {&scan.input, &scan.flats, &scan.flats_after, &scan.darks, &problem.options.start})
    settings.add("data set", scan::role_of(*input));
  return pipeline::with_sample(settings, {scan.input});
}

// It makes the output's folder, so all that can refuse the job comes before.
io::StackName name_slices(runtime::Run& run, const Problem& problem) {
  const auto [nx, ny, nz] = problem.tables.volume.size;
  run.engine().require_memory(
      pipeline::MemoryBudget::program +
          problem.bytes_with(divide_up(problem.scan.views(), run.ranks().count())),
      fmt::format("{} on {} x {} x {} voxels, which `region` or `scan.bin` would make fewer,",
                  name_of(problem.options.algorithm), nx, ny, nz));
  const io::StackHeader& header = problem.header;
  log(run.options(), LogLevel::info, "{} of {} x {}: {}", counted(header.depth(), "slice"),
      header.width, header.height, describe_geometry(problem, problem.vectors.slices));
  log(run.options(), LogLevel::info, "{}, on {} x {} x {} voxels and {} of each view",
      describe_method(problem), nx, ny, nz, counted(problem.domain.rows.count, "row"));
  const auto& [x, y, z] = problem.vectors.slices;
  const scan::SeriesPart part(z, scan::first_row_of(z, problem.vectors.whole[2]),
                              problem.options.format);
  return {"`output`", problem.options.output, part.numbers, scan::slices_kind,
          list_settings(problem, {x, y, part.origin}, part.settings)
              .add("format", scan::describe_format(problem.options.format))
              .add_files(run.inputs(), InputRecord::FileIdentity::samples)
              .series_key()};
}

}  // namespace

Problem::Problem(runtime::Run& run, SolveOptions given)
    : options(std::move(given)),
      placement(resolve_placement(run, options)),
      scan(scan::open_scan(run, options.scan, acquisition_of(placement))),
      vectors(resolve_geometry(run, options, placement, scan)),
      domain(vectors, options.is_sample_in_regions),
      tables(projector::volume_of(domain.axes), domain.projections),
      arrays(arrays_of(options.algorithm)),
      iterations(iterations_of(options)),
      subsets(subsets_of(options, scan.views())),
      start(open_start(*this, run.options())),
      header(make_header(*this)),
      name(name_slices(run, *this)) {
  OutputPlan outputs = name.plan;
  outputs.files.push_back({options.checkpoint.file});
  run.check_outputs(
      outputs,
      list_settings(*this, vectors.slices).add("checkpoint", options.checkpoint.file.string()));
  run.open_checkpoint(options.checkpoint, list_settings(*this, vectors.slices), {},
                      SavedState::shape_for(*this));
}

}  // namespace asterism::solve
