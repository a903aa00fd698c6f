#pragma once

#include "runtime/checkpoint.hpp"
#include "sart/demand.hpp"
#include "sart/plan.hpp"
#include "sart/residuals.hpp"
#include "scan/write_task.hpp"

namespace asterism::sart {

/// Takes this rank's groups of slices from the scan or the checkpoint, through all their sweeps, to
/// the destination. The first rank's residuals get those of all. `checkpoint` may be null.
void stream_slices(runtime::Run& run, const Demand& demand, const Plan& plan,
                   runtime::Checkpoint* checkpoint, scan::Destination& destination,
                   Residuals& residuals);

}  // namespace asterism::sart
