#pragma once

#include "operations/integrate/demand.hpp"
#include "runtime/run/run.hpp"

namespace asterism::integrate {

struct Plan {
  /// Frames in a batch.
  int depth;
  std::size_t batches_in_flight;
  /// What is left for a table of shares.
  double table_bytes;
};

/// Refuses a job for which one frame at a time does not fit.
Plan make_plan(runtime::Run& run, const Demand& demand);

}  // namespace asterism::integrate
