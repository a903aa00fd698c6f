#pragma once

#include "runtime/models/calibration.hpp"
#include "scan/scan.hpp"

namespace asterism::scan {

std::vector<runtime::CalibrationWorkload> workloads_for(const Scan& scan,
                                                        const SliceFormat& format);
std::vector<runtime::CalibrationWorkload> all_workloads();

}  // namespace asterism::scan
