#pragma once

#include "runtime/models/calibration.hpp"

namespace asterism {

/// What the tools and the shared tests know of an operation.
struct Operation {
  std::string_view name;
  runtime::Workloads (*workloads)();
};

std::vector<Operation> all_operations();

}  // namespace asterism
