#pragma once

#include "operations/regrid/problem.hpp"

namespace asterism::regrid {

inline const OutputKind volume_kind{"a regridded volume", {"asterism regrid --shape"}};

/// The settings of a run, as a command line. Volumes store these very words.
std::string format_command(const Problem& problem);

}  // namespace asterism::regrid
