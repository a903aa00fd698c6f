#pragma once

#include "operations/sart/problem.hpp"
#include "runtime/run/fingerprint.hpp"

namespace asterism::sart {

/// All that shape the slices of these rows, beside the input files. Checkpoints store these very
/// words.
runtime::RunFingerprint list_settings(const Problem& problem, const Span& rows);

}  // namespace asterism::sart
