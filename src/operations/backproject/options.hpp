#pragma once

#include "asterism/backproject.hpp"
#include "codelets/backproject/project.hpp"

namespace asterism::backproject {

/// Refuses what is wrong whatever the scan.
void check_options(const BackprojectOptions& options, bool is_stream);

/// The swept parameter's middle value, or else `fixed`.
double usual_value(const BackprojectOptions& options, SliceParameter parameter, double fixed);

/// As the table of options spells them.
std::string_view name_of(SliceParameter parameter);
std::string_view name_of(RampWindow window);

/// Refuses a range that is empty or too long.
GridAxis axis_of(std::string_view option, const Range& range);

}  // namespace asterism::backproject
