#include "operations/list.hpp"

#include "operations/backproject/executor.hpp"
#include "operations/fourier/executor.hpp"
#include "operations/integrate/executor.hpp"
#include "operations/project/executor.hpp"
#include "operations/regrid/executor.hpp"
#include "operations/sart/executor.hpp"
#include "operations/solve/executor.hpp"

namespace asterism {

std::vector<Operation> all_operations() {
  return {
      {"fourier", fourier::all_workloads},
      {"project", project::all_workloads},
      {"backproject", backproject::all_workloads},
      {"sart", sart::all_workloads},
      {"integrate", integrate::all_workloads},
      {"regrid", regrid::all_workloads},
      {"forward", projector::all_workloads},
      {"solve", [] { return runtime::Workloads{solvers::difference_workload()}; }},
  };
}

}  // namespace asterism
