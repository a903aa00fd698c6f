#pragma once

#include "operations/integrate/problem.hpp"
#include "operations/integrate/table.hpp"
#include "runtime/run/run.hpp"

namespace asterism::integrate {

/// The division of an integration into batches that suit a machine.
struct Plan {
  /// Frames in a batch.
  int depth;
  std::size_t batches_in_flight;
  /// Without one, the job has to keep to the dynamic variant on the CPU.
  std::optional<HostTable> table;
};

/// Refuses a job for which one frame at a time does not fit.
Plan make_plan(runtime::Run& run, const Problem& problem);

}  // namespace asterism::integrate
