#include "asterism/backproject.hpp"
#include "codelets/backproject/tasks.hpp"
#include "operations/backproject/problem.hpp"
#include "operations/backproject/stream.hpp"

namespace asterism {

BackprojectResult backproject_scan(Runtime& runtime, const BackprojectOptions& options,
                                   const RunOptions& run_options) {
  using namespace backproject;
  return runtime::Run::perform(runtime.engine(), run_options, [&](runtime::Run& run) {
    const Problem problem(run, options);
    const Plan plan = make_plan(run.resources(), problem.demand);
    const SlicePass& first = plan.passes.front();
    run.log_stage(fmt::format("{} passes of {} slabs, with {} pieces of {} views and {} rows",
                              plan.passes.size(), first.slabs.size(), first.blocks.size(),
                              first.blocks[0].source.views.count,
                              first.blocks[0].source.rows.count));

    scan::SliceSink sink = problem.open_sink(run);
    stream_slices(run, problem.demand, plan, sink);
    run.log_stage("wrote the slices");
    BackprojectResult result = problem.result(sink.finish());
    run.finish(codelet_of(problem.demand.kernel));
    return result;
  });
}

}  // namespace asterism
