#include "regrid/problem.hpp"

#include <fmt/ranges.h>

#include "codelets/regrid/tasks.hpp"
#include "frames/probes.hpp"
#include "regrid/probes.hpp"
#include "runtime/log.hpp"

namespace asterism::regrid {
namespace {

const runtime::OutputKind volume_kind{"a regridded volume", {"asterism regrid --shape"}};

void describe(const Demand& demand, const RunOptions& run) {
  const RegridOptions& o = demand.options;
  const auto [first, last] = std::ranges::minmax(demand.angles);
  log(run, LogLevel::info, "{}", demand.source.describe());
  log(run, LogLevel::info,
      "angles from {:.6g} to {:.6g} degrees, each frame over {:.6g}; pixels of {:.6g} µm at {:.6g} "
      "m, beam at {:.6g}",
      first, last, demand.angle_step, 1e6 * demand.stand.pixel_size, demand.stand.distance,
      fmt::join(demand.stand.beam, ","));
  log(run, LogLevel::info,
      "{0} x {0} x {0} voxels at scale {1}, from {2} x {2} x {3} samples of each pixel", o.side,
      o.scale, o.pixel_oversampling, o.angle_oversampling);
}

VolumeFormat check(runtime::Run& run, const Demand& demand, Holding holding) {
  // A stream's frames and angles so far only stand in for those to come.
  if (holding == Holding::passes) {
    check_counts(demand, demand.angles.size());
    describe(demand, run.options());
  }
  run.check({{{demand.options.output, &volume_kind}}},
            runtime::Settings()
                .add_array(demand.options.frames.inputs.front())
                .add("command", format_command(demand))
                .add("dry run", demand.options.dry_run));
  return run.ranks().from_first([&] { return settle_format(demand.options); });
}

}  // namespace

Problem::Problem(runtime::Run& run, const RegridOptions& options, Holding holding)
    : demand(open_inputs(run.engine(), options, run.options())),
      format(check(run, demand, holding)),
      geometry(options, demand.stand, demand.source.frames->about.width,
               demand.source.frames->about.height, demand.angle_step),
      plan(make_plan(run, demand, geometry, holding)),
      run_(run) {
  run.mark(fmt::format("{} passes with {} slabs of {} layers; batches of {} frames",
                       plan.passes.size(), plan.passes.front().slabs.size(), plan.slab_layers(),
                       plan.feeding.depth));
  if (!options.dry_run)
    run.prepare({regridding_probe()}, frames::probes_for(*demand.source.frames));
}

RegridResult Problem::finish(const std::function<void(Destination*)>& fill) const {
  RegridResult result{demand.source.count, demand.angle_step};
  if (run_.ranks().is_first()) {
    Destination destination(run_, format, demand, plan.slab_layers());
    fill(&destination);
    destination.finish(result);
    log(run_.options(), LogLevel::info, "{} samples filled {:.1f} % of the voxels", result.samples,
        100 * static_cast<double>(result.filled_voxels) / std::pow(demand.options.side, 3));
  } else {
    fill(nullptr);
  }
  run_.finish(ScatterTask::codelet);
  return result;
}

}  // namespace asterism::regrid
