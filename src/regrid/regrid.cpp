#include "asterism/regrid.hpp"

#include "codelets/regrid/tasks.hpp"
#include "frames/probes.hpp"
#include "regrid/probes.hpp"
#include "regrid/stream.hpp"
#include "runtime/log.hpp"

namespace asterism {
namespace regrid {
namespace {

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

RegridResult regrid(runtime::Engine& engine, const RegridOptions& options,
                    const RunOptions& run_options) {
  runtime::Run run(engine, run_options);
  const Demand demand = open_inputs(engine, options, run_options);
  const io::Frames& frames = *demand.source.frames;
  describe(demand, run_options);
  run.check({options.output}, demand.source.files);
  const VolumeFormat format = settle_format(options);
  const Geometry geometry(options, demand.stand, frames.about.width, frames.about.height,
                          demand.angles, demand.angle_step);
  const Plan plan = make_plan(engine, demand, geometry);
  run.mark(fmt::format("{} passes with {} slabs of {} layers; batches of {} frames",
                       plan.passes.size(), plan.passes.front().slabs.size(), plan.slab_layers(),
                       plan.feeding.depth));
  RegridResult result{demand.source.count, demand.angle_step};
  if (options.dry_run) return result;

  std::vector<runtime::Probe> probes = frames::probes_for(frames);
  probes.push_back(regridding_probe());
  run.prepare(probes);
  Destination destination(run, format, demand, plan.slab_layers(), run_options);
  stream_passes(engine, run.ledger(), demand, geometry, plan, destination, run_options);
  destination.finish(result);
  log(run_options, LogLevel::info, "{} samples filled {:.1f} % of the voxels", result.samples,
      100 * static_cast<double>(result.filled_voxels) / std::pow(options.side, 3));
  run.finish(ScatterTask::codelet);
  return result;
}

}  // namespace
}  // namespace regrid

RegridResult regrid_frames(Runtime& runtime, const RegridOptions& options, const RunOptions& run) {
  return regrid::regrid(runtime.engine(), options, run);
}

}  // namespace asterism
