#pragma once

#include "runtime/calibration.hpp"

namespace asterism::regrid {

runtime::Probe regridding_probe();

}  // namespace asterism::regrid
