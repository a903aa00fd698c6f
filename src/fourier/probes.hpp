#pragma once

#include <vector>

#include "asterism/fourier.hpp"
#include "runtime/calibration.hpp"

namespace asterism::fourier {

/// For the codelets that a reconstruction with these options uses.
std::vector<runtime::Probe> probes_for(const FourierOptions& options, bool superposes);

/// For every codelet of the operation.
std::vector<runtime::Probe> all_probes();

}  // namespace asterism::fourier
