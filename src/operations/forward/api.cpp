#include "operations/forward/executor.hpp"
#include "pipeline/pipeline.hpp"

namespace asterism {

ForwardResult project_volume(Runtime& runtime, const ForwardOptions& options,
                             const RunOptions& run) {
  return pipeline::run_operation<forward::Problem, forward::Executor>(runtime, options, run);
}

}  // namespace asterism
