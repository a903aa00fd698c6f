#pragma once

#include "codelets/scan/normalise.hpp"
#include "runtime/engine.hpp"
#include "scan/scan.hpp"

namespace asterism::scan {

/// For each pixel of these rows, from the means of the flats and of the darks.
std::vector<PixelResponse> measure_responses(const runtime::Engine& engine, const Scan& scan,
                                             const Span& rows);

}  // namespace asterism::scan
