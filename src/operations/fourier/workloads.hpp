#pragma once

#include <vector>

#include "asterism/fourier.hpp"
#include "runtime/models/calibration.hpp"

namespace asterism::fourier {

/// For the codelets that a reconstruction with these options uses.
std::vector<runtime::CalibrationWorkload> workloads_for(const FourierOptions& options,
                                                        bool superposes);

/// For every codelet of the operation.
std::vector<runtime::CalibrationWorkload> all_workloads();

}  // namespace asterism::fourier
