#pragma once

#include "runtime/models/calibration.hpp"
#include "scan/scan.hpp"

namespace asterism::scan {

runtime::Workloads workloads_for(const Scan& scan, const SliceFormat& format);
runtime::Workloads all_workloads();

}  // namespace asterism::scan
