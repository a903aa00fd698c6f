#pragma once

#include "operations/regrid/problem.hpp"

namespace asterism::regrid {

/// For the codelets that this problem uses.
runtime::Workloads workloads_for(const Problem& problem);

/// For every codelet of the operation.
runtime::Workloads all_workloads();

}  // namespace asterism::regrid
