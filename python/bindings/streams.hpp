#pragma once

#include "arrays.hpp"

namespace asterism::python {

void add_streams(nb::module_& module);

}  // namespace asterism::python
