#pragma once

#include <map>
#include <string>
#include <string_view>
#include <utility>

#include "runtime/cost_curve.hpp"
#include "runtime/placement.hpp"

namespace asterism::runtime {

/// The curves of one codelet on one kind of processor, by team size and implementation number.
using Curves = std::map<std::pair<int, int>, CostCurve>;

/// StarPU's number for a variant. Policies without models take the first, so the usual winner.
constexpr int implementation_of(Variant variant) { return variant == Variant::lookup ? 1 : 0; }

/// The text of a StarPU history model, in the layout that StarPU calls version 45.
std::string format_model(const Curves& curves, Device device);

/// Nothing if the text is malformed.
Curves parse_model(std::string_view text);

}  // namespace asterism::runtime
