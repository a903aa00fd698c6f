#pragma once

#include "operations/backproject/plan.hpp"
#include "scan/tasks/slice_sink.hpp"

namespace asterism::backproject {

/// Takes this rank's share of the plan from the scan through the slabs to the destination.
void stream_slices(runtime::Run& run, const Demand& demand, const Plan& plan,
                   scan::SliceSink& sink);

}  // namespace asterism::backproject
