#include "operations/solve/executor.hpp"
#include "pipeline/pipeline.hpp"

namespace asterism {

SolveResult solve_scan(Runtime& runtime, const SolveOptions& options, const RunOptions& run) {
  return pipeline::run_operation<solve::Problem, solve::Executor>(runtime, options, run);
}

}  // namespace asterism
