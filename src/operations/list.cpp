#include "operations/list.hpp"

#include "operations/backproject/workloads.hpp"
#include "operations/fourier/workloads.hpp"
#include "operations/integrate/workloads.hpp"
#include "operations/regrid/workloads.hpp"
#include "operations/sart/workloads.hpp"

namespace asterism {

std::vector<Operation> all_operations() {
  return {
      {"fourier", fourier::all_workloads}, {"backproject", backproject::all_workloads},
      {"sart", sart::all_workloads},       {"integrate", integrate::all_workloads},
      {"regrid", regrid::all_workloads},
  };
}

}  // namespace asterism
