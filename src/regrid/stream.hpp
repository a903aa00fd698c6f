#pragma once

#include "regrid/destination.hpp"
#include "regrid/plan.hpp"

namespace asterism::regrid {

/// Streams the frames through each pass's slabs, and writes those as they are finished.
void stream_passes(runtime::Engine& engine, runtime::Ledger& ledger, const Demand& demand,
                   const Geometry& geometry, const Plan& plan, Destination& destination,
                   const RunOptions& options);

}  // namespace asterism::regrid
