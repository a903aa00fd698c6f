#pragma once

#include "asterism/regrid.hpp"

namespace asterism::regrid {

/// Refuses what is wrong whatever the frames.
void check_options(const RegridOptions& options, const RunOptions& run, bool is_stream);

inline bool has_calibration(const RegridOptions& o) { return o.calibration || !o.poni.empty(); }

}  // namespace asterism::regrid
