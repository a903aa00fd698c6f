#include "asterism/integrate.hpp"

#include "operations/integrate/problem.hpp"
#include "operations/integrate/stream.hpp"

namespace asterism {

IntegrateResult integrate_frames(Runtime& runtime, const IntegrateOptions& options,
                                 const RunOptions& run_options) {
  using namespace integrate;
  return runtime::Run::perform(runtime.engine(), run_options, [&](runtime::Run& run) {
    const Problem problem(run, options);
    Omissions omissions;
    std::optional<CurveSink> sink;
    if (run.ranks().is_root()) sink.emplace(run, problem.demand, problem.outputs, omissions);
    stream_frames(run, problem.demand, sink ? &*sink : nullptr);
    IntegrateResult result = problem.result(problem.source.count);
    if (sink) {
      sink->check();
      sink->finish();
      sink->hand_over(result);
    }
    run.finish(BinTask::codelet);
    return result;
  });
}

}  // namespace asterism
