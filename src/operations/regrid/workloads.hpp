#pragma once

#include "runtime/models/calibration.hpp"

namespace asterism::regrid {

runtime::CalibrationWorkload regridding_workload();

}  // namespace asterism::regrid
