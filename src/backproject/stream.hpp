#pragma once

#include "backproject/plan.hpp"
#include "runtime/ledger.hpp"
#include "scan/write_task.hpp"

namespace asterism::backproject {

/// Takes every piece of the plan from the files through the slabs to the destination.
void stream_slices(runtime::Engine& engine, runtime::Ledger& ledger, const Demand& demand,
                   const Plan& plan, scan::Destination& destination, const RunOptions& run);

}  // namespace asterism::backproject
