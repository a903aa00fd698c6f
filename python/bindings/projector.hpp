#pragma once

#include "arrays.hpp"

namespace asterism::python {

void add_projector(nb::module_& module);

}  // namespace asterism::python
