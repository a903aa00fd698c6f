#pragma once

#include "operations/integrate/problem.hpp"
#include "runtime/run/run.hpp"

namespace asterism::integrate {

/// The division of an integration into batches that suit a machine.
struct Plan {
  /// Frames in a batch.
  int depth;
  /// About how many there will be.
  std::size_t batches;
  std::size_t batches_in_flight;
  /// How many tables are in use at once, and what each may take.
  std::size_t tables;
  double table_bytes;
};

/// Refuses a job for which one frame at a time does not fit.
Plan make_plan(runtime::Run& run, const Problem& problem);

}  // namespace asterism::integrate
