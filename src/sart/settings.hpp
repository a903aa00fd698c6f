#pragma once

#include "runtime/settings.hpp"
#include "sart/demand.hpp"

namespace asterism::sart {

/// All that shape the slices of these rows, beside the input files. Checkpoints store these very
/// words.
runtime::Settings list_settings(const Demand& demand, const Span& rows);

}  // namespace asterism::sart
