#pragma once

#include "runtime/ledger.hpp"
#include "sart/geometry.hpp"
#include "sart/plan.hpp"
#include "sart/priors.hpp"
#include "sart/residuals.hpp"
#include "sart/schedule.hpp"
#include "scan/write_task.hpp"

namespace asterism::sart {

struct Demand {
  const SartOptions& options;
  const scan::Scan& scan;
  /// The detector rows that become slices.
  scan::Span rows;
  const Geometry& geometry;
  const Priors& priors;
  const Schedule& schedule;
};

/// Takes each group of slices from the scan, through all its sweeps, to the destination.
void stream_slices(runtime::Engine& engine, runtime::Ledger& ledger, const Demand& demand,
                   const Plan& plan, scan::Destination& destination, Residuals& residuals,
                   const RunOptions& run);

}  // namespace asterism::sart
