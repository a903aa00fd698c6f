#pragma once

#include "runtime/calibration.hpp"

namespace asterism::integrate {

runtime::Probe binning_probe();

}  // namespace asterism::integrate
