#include "operations/project/executor.hpp"
#include "pipeline/pipeline.hpp"

namespace asterism {

ProjectResult project_map(Runtime& runtime, const ProjectOptions& options, const RunOptions& run) {
  return pipeline::run_operation<project::Problem, project::Executor>(runtime, options, run);
}

}  // namespace asterism
