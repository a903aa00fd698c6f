#pragma once

#include "operations/sart/demand.hpp"
#include "operations/sart/plan.hpp"
#include "operations/sart/sweeps/residuals.hpp"
#include "runtime/run/checkpoint.hpp"
#include "scan/tasks/slice_sink.hpp"

namespace asterism::sart {

/// Takes this rank's groups of slices from the scan or the checkpoint, through all their sweeps, to
/// the destination. The first rank's residuals get those of all. `checkpoint` may be null.
void stream_slices(runtime::Run& run, const Demand& demand, const Plan& plan,
                   runtime::Checkpoint* checkpoint, scan::SliceSink& sink, Residuals& residuals);

}  // namespace asterism::sart
