#pragma once

#include "integrate/destination.hpp"

namespace asterism::integrate {

/// Reads, decodes, bins and writes every frame, a bounded number of batches at a time.
void stream_frames(runtime::Engine& engine, runtime::Run& run, const Demand& demand,
                   Destination& destination, const RunOptions& options);

}  // namespace asterism::integrate
