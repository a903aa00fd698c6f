#pragma once

#include <map>
#include <string>
#include <string_view>
#include <utility>

#include "runtime/models/cost_curve.hpp"
#include "runtime/tasks/placement.hpp"

namespace asterism::runtime {

/// The curves of one codelet on one kind of processor, by team size and implementation number.
using CurvesByPlacement = std::map<std::pair<int, int>, CostCurve>;

/// The text of a StarPU history model, in the layout that StarPU calls version 45.
std::string format_model(const CurvesByPlacement& curves, DeviceKind device);

/// Nothing if the text is malformed.
CurvesByPlacement parse_model(std::string_view text);

}  // namespace asterism::runtime
