#include "operations/regrid/problem.hpp"

#include <fmt/ranges.h>

#include "base/log.hpp"
#include "codelets/regrid/tasks.hpp"
#include "frames/workloads.hpp"
#include "operations/regrid/workloads.hpp"

namespace asterism::regrid {
namespace {

const OutputKind volume_kind{"a regridded volume", {"asterism regrid --shape"}};

void describe(const Demand& demand, const RunOptions& run) {
  const RegridOptions& o = demand.options;
  const auto [first, last] = std::ranges::minmax(demand.angles);
  log(run, LogLevel::info, "{}", demand.source.describe());
  log(run, LogLevel::info,
      "angles from {:.6g} to {:.6g} degrees, each frame over {:.6g}; pixels of {:.6g} µm at {:.6g} "
      "m, beam at {:.6g}",
      first, last, demand.angle_step, 1e6 * demand.placement.pixel_size, demand.placement.distance,
      fmt::join(demand.placement.beam, ","));
  log(run, LogLevel::info,
      "{0} x {0} x {0} voxels at scale {1}, from {2} x {2} x {3} samples of each pixel", o.side,
      o.scale, o.pixel_oversampling, o.angle_oversampling);
}

VolumeFormat check(runtime::Run& run, const Demand& demand, VolumeResidency residency) {
  // A stream's frames and angles so far only stand in for those to come.
  if (residency == VolumeResidency::passes) {
    check_counts(demand, demand.angles.size());
    describe(demand, run.options());
  }
  run.check_outputs({{{demand.options.output, &volume_kind}}},
                    runtime::RunFingerprint()
                        .add_array(demand.options.frames.inputs.front())
                        .add("command", format_command(demand))
                        .add("dry run", demand.options.dry_run));
  return run.ranks().from_root([&] { return resolve_format(demand.options); });
}

}  // namespace

Problem::Problem(runtime::Run& run, const RegridOptions& options, VolumeResidency residency)
    : demand(open_inputs(run.engine(), options, run.options())),
      format(check(run, demand, residency)),
      geometry(options, demand.placement, demand.source.frames->about.width,
               demand.source.frames->about.height, demand.angle_step),
      plan(make_plan(run, demand, geometry, residency)),
      run_(run) {
  run.log_stage(fmt::format("{} passes with {} slabs of {} layers; batches of {} frames",
                            plan.passes.size(), plan.passes.front().slabs.size(),
                            plan.slab_layers(), plan.loading.depth));
  if (!options.dry_run)
    run.calibrate({regridding_workload()}, frames::workloads_for(*demand.source.frames));
}

RegridResult Problem::finish(const std::function<void(VolumeSink*)>& fill) const {
  RegridResult result{demand.source.count, demand.angle_step};
  if (run_.ranks().is_root()) {
    VolumeSink sink(run_, format, demand, plan.slab_layers());
    fill(&sink);
    sink.finish(result);
    log(run_.options(), LogLevel::info, "{} samples filled {:.1f} % of the voxels", result.samples,
        100 * static_cast<double>(result.filled_voxels) / std::pow(demand.options.side, 3));
  } else {
    fill(nullptr);
  }
  run_.finish(ScatterTask::codelet);
  return result;
}

}  // namespace asterism::regrid
