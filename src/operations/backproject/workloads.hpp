#pragma once

#include "codelets/backproject/project.hpp"
#include "runtime/models/calibration.hpp"

namespace asterism::backproject {

std::vector<runtime::CalibrationWorkload> workloads_for(Kernel kernel);
std::vector<runtime::CalibrationWorkload> all_workloads();

}  // namespace asterism::backproject
