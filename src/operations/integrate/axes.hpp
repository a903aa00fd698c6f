#pragma once

#include <vector>

#include "codelets/integrate/layout.hpp"
#include "runtime/run/engine.hpp"

namespace asterism::integrate {

/// Sets the layout's axes and sector. Where no range is given, it is what the unmasked pixels
/// cover.
void resolve_axes(const runtime::Engine& engine, const IntegrateOptions& options, Layout& layout);

[[nodiscard]] std::vector<double> centres_of(const BinAxis& axis);

}  // namespace asterism::integrate
