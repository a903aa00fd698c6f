#pragma once

#include "codelets/sart/kernels.hpp"
#include "runtime/models/calibration.hpp"

namespace asterism::sart {

/// For the codelets of groups of that kind; those of single slices include the rays' lengths.
runtime::CalibrationWorkload workload_for(Lanes lanes);
std::vector<runtime::CalibrationWorkload> all_workloads();

}  // namespace asterism::sart
