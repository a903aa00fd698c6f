#include "operations/sart/executor.hpp"
#include "pipeline/pipeline.hpp"

namespace asterism {

SartResult reconstruct_sart(Runtime& runtime, const SartOptions& options, const RunOptions& run) {
  return pipeline::run_operation<sart::Problem, sart::Executor>(runtime, options, run);
}

}  // namespace asterism
