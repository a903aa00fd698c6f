#pragma once

#include "runtime/models/calibration.hpp"

namespace asterism::integrate {

runtime::CalibrationWorkload binning_workload();

}  // namespace asterism::integrate
