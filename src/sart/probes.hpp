#pragma once

#include "codelets/sart/kernels.hpp"
#include "runtime/calibration.hpp"

namespace asterism::sart {

/// For the codelets of groups of that kind; those of single slices include the rays' lengths.
runtime::Probe probe_for(Lanes lanes);
std::vector<runtime::Probe> all_probes();

}  // namespace asterism::sart
