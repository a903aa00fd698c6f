#include "operations/forward/problem.hpp"

#include "base/checks.hpp"
#include "base/log.hpp"
#include "pipeline/memory_budget.hpp"
#include "projector/geometry/options.hpp"
#include "projector/transfers.hpp"
#include "scan/scan.hpp"
#include "scan/slice_title.hpp"

namespace asterism::forward {
namespace {

const OutputKind projections_kind{"projections", {"Asterism forward:"}};

io::FrameSet open_slices(const Input& input, const RunOptions& run) {
  refuse_if(input.empty(), "no input is named; give one with `input`");
  const io::FrameSet slices = scan::open_frames(input, {}, run);
  for (const int page : slices.numbers) slices.frames->require(page);
  return scan::SliceTitle("`input`", input, slices).prepare(slices, true, run);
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
  log(run.options(), LogLevel::info, "{} views of {} x {}: {}", tables.views(),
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
      slices(open_slices(options.input, run.options())),
      views(options, {slices.frames->about.width, slices.frames->about.height, slices.size()},
            run.options()),
      tables(views.volume, views.projections),
      header(make_header(options, views)),
      name(name_views(run, *this)) {
  run.check_outputs(name.plan, list_settings(*this));
}

}  // namespace asterism::forward
