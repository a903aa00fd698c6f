#pragma once

#include "codelets/backproject/project.hpp"
#include "runtime/calibration.hpp"

namespace asterism::backproject {

std::vector<runtime::Probe> probes_for(Kernel kernel);
std::vector<runtime::Probe> all_probes();

}  // namespace asterism::backproject
