#include "asterism/regrid.hpp"

#include "operations/regrid/problem.hpp"
#include "operations/regrid/stream.hpp"

namespace asterism {

RegridResult regrid_frames(Runtime& runtime, const RegridOptions& options,
                           const RunOptions& run_options) {
  using namespace regrid;
  return runtime::Run::perform(runtime.engine(), run_options, [&](runtime::Run& run) {
    const Problem problem(run, options, VolumeResidency::passes);
    const Demand& demand = problem.demand;
    if (options.dry_run) return RegridResult{demand.source.count, demand.angle_step};
    return problem.finish([&](VolumeSink* sink) {
      stream_passes(run, demand, problem.geometry, problem.plan, sink);
    });
  });
}

}  // namespace asterism
