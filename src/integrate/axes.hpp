#pragma once

#include <vector>

#include "codelets/integrate/layout.hpp"
#include "runtime/engine.hpp"

namespace asterism::integrate {

/// Sets the layout's axes and sector. Where no range is given, it is what the unmasked pixels
/// cover.
void settle_axes(const runtime::Engine& engine, const IntegrateOptions& options, Layout& layout);

[[nodiscard]] std::vector<double> centres_of(const Axis& axis);

}  // namespace asterism::integrate
