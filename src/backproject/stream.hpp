#pragma once

#include "backproject/plan.hpp"
#include "scan/write_task.hpp"

namespace asterism::backproject {

/// Takes this rank's share of the plan from the scan through the slabs to the destination.
void stream_slices(runtime::Run& run, const Demand& demand, const Plan& plan,
                   scan::Destination& destination);

}  // namespace asterism::backproject
