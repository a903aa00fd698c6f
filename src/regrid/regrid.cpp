#include "asterism/regrid.hpp"

#include "regrid/problem.hpp"
#include "regrid/stream.hpp"

namespace asterism {

RegridResult regrid_frames(Runtime& runtime, const RegridOptions& options,
                           const RunOptions& run_options) {
  using namespace regrid;
  return runtime::Run::perform(runtime.engine(), run_options, [&](runtime::Run& run) {
    const Problem problem(run, options, Holding::passes);
    const Demand& demand = problem.demand;
    if (options.dry_run) return RegridResult{demand.source.count, demand.angle_step};
    return problem.finish([&](Destination* destination) {
      stream_passes(run, demand, problem.geometry, problem.plan, destination);
    });
  });
}

}  // namespace asterism
