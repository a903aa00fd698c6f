#pragma once

#include "operations/integrate/problem.hpp"

namespace asterism::integrate {

/// For the codelets that this problem uses.
runtime::Workloads workloads_for(const Problem& problem);

/// For every codelet of the operation.
runtime::Workloads all_workloads();

}  // namespace asterism::integrate
