#include "operations/forward/problem.hpp"

#include <fmt/ranges.h>

#include "base/checks.hpp"
#include "base/log.hpp"
#include "base/numbers_text.hpp"
#include "pipeline/memory_budget.hpp"
#include "projector/geometry/options.hpp"
#include "projector/transfers.hpp"
#include "scan/scan.hpp"

namespace asterism::forward {
namespace {

const OutputKind projections_kind{"projections", {"Asterism forward:"}};

io::FrameSet open_slices(const Input& input, const RunOptions& run) {
  refuse_if(input.empty(), "no input is named; give one with `input`");
  io::FrameSet slices = scan::open_frames(input, {}, run);
  slices.require_all();
  return slices;
}

/// Slices that Asterism made lie where their title says, unless the options give their voxels'
/// size.
PlannedViews plan_views(ForwardOptions o, const io::FrameSet& slices, const scan::SliceTitle& title,
                        const RunOptions& run) {
  const std::array size = {slices.frames->about.width, slices.frames->about.height, slices.size()};
  if (o.beam.voxel_size) return {o, size, run};
  if (title.is_per_metre())
    fail_input(
        "{} holds attenuation per metre; give `beam.voxel_size` and all other lengths in metres",
        o.input.name);
  PlannedViews views(o, size, run);
  const std::array axes = {title.axis("x"), title.axis("y"), title.axis("z")};
  if (!std::ranges::all_of(axes, &std::optional<GridAxis>::has_value)) return views;
  const double unit = title.voxel_size().value_or(views.volume.voxel_size[0]);
  for (std::size_t i = 0; i < axes.size(); ++i) {
    const GridAxis axis = axes[i].value_or(GridAxis{});
    views.volume.voxel_size[i] = unit * axis.step;
    views.volume.centre[i] = unit * (axis.from + axis.step * (size[i] - 1) / 2);
  }
  log(run, LogLevel::info, "{} says that its voxels are {:.6g}, around ({:.6g})", o.input.name,
      fmt::join(views.volume.voxel_size, " x "), fmt::join(views.volume.centre, ", "));
  if (o.detector) return views;

  const auto [width, height] = projector::pixel_at_origin(views.projections);
  const auto pixels = [&](std::size_t i, double side) {
    return static_cast<int>(std::clamp<double>(
        std::round(size[i] * std::abs(views.volume.voxel_size[i]) / side), 1, io::longest_side));
  };
  o.detector = {std::max(pixels(0, width), pixels(1, width)), pixels(2, height)};
  if (o.detector == std::array{views.projections.columns, views.projections.rows}) return views;
  PlannedViews resized(o, size, run);
  resized.volume = views.volume;
  return resized;
}

io::StackHeader make_header(const ForwardOptions& o, const PlannedViews& views) {
  const auto [nx, ny, nz] = views.volume.size;
  const int columns = views.projections.columns;
  const int rows = views.projections.rows;
  io::StackHeader header{
      .width = columns,
      .height = rows,
      .parameter = "angle",
      .parameter_unit = "degree",
      .values = views.angles,
      .description = fmt::format(
          "Asterism {} forward: line integrals of {} x {} x {} voxels of {:.9g}; {}", version(), nx,
          ny, nz, views.volume.voxel_size[0], projector::describe_beam(o.beam))};
  if (projector::has_vectors(o.beam)) {
    header.parameter = "view";
    header.parameter_unit.clear();
    while (header.values.size() < views.projections.views.size())
      header.values.push_back(header.depth());
  } else {
    header.description +=
        fmt::format("; centre {:.9g},{:.9g}, lamino angle {:.9g}, roll {:.9g}",
                    o.centre_x.value_or(columns / 2.0), o.centre_y.value_or(rows / 2.0),
                    o.lamino_angle, o.roll_angle);
  }
  return header;
}

runtime::RunFingerprint list_settings(const Problem& problem) {
  runtime::RunFingerprint settings;
  settings.add("method", problem.header.description)
      .add("detector", fmt::format("{} x {}", problem.header.width, problem.header.height))
      .add("voxels",
           fmt::format("{:.9g} around {:.9g}", fmt::join(problem.views.volume.voxel_size, " "),
                       fmt::join(problem.views.volume.centre, " ")))
      .add("views", projector::checksum_of(problem.tables.projections));
  return pipeline::with_sample(settings, {problem.options.input});
}

// It makes the output's folder, so all that can refuse the job comes before.
io::StackName name_views(runtime::Run& run, const Problem& problem) {
  const projector::RayTables& tables = problem.tables;
  run.engine().require_memory(pipeline::MemoryBudget::program + projector::volume_bytes(tables) +
                                  projector::ImageTransfers::bytes_for(tables) +
                                  3 * projector::view_bytes(tables, 1),
                              "this volume");
  log(run.options(), LogLevel::info, "{} of {} x {}: {}", counted(tables.views(), "view"),
      problem.header.width, problem.header.height,
      problem.header.description.substr(problem.header.description.find(':') + 2));
  return {"`output`",
          problem.options.output,
          {0, tables.views()},
          projections_kind,
          list_settings(problem)
              .add_files(run.inputs(), InputRecord::FileIdentity::samples)
              .series_key()};
}

}  // namespace

Problem::Problem(runtime::Run& run, ForwardOptions given)
    : options(std::move(given)),
      stored(open_slices(options.input, run.options())),
      title("`input`", options.input, stored),
      slices(title.prepare(stored, true, run.options())),
      views(plan_views(options, slices, title, run.options())),
      tables(views.volume, views.projections),
      header(make_header(options, views)),
      name(name_views(run, *this)) {
  run.check_outputs(name.plan, list_settings(*this));
}

}  // namespace asterism::forward
