#pragma once

#include "operations/backproject/problem.hpp"

namespace asterism::backproject {

/// For the codelets that this problem uses.
runtime::Workloads workloads_for(const Problem& problem);

/// For every codelet of the operation.
runtime::Workloads all_workloads();

}  // namespace asterism::backproject
