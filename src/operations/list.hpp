#pragma once

#include "runtime/models/calibration.hpp"

namespace asterism {

/// An operation, as the tools and the shared tests know it.
struct Operation {
  std::string_view name;
  runtime::Workloads (*workloads)();
};

std::vector<Operation> all_operations();

}  // namespace asterism
