#pragma once

#include "runtime/run/engine.hpp"
#include "scan/scan.hpp"

namespace asterism::scan {

/// For each series of flats, and in it for each pixel of these rows of the frames: from the means
/// of the flats and of the darks. Dead and stuck pixels are marked, for which a few of the views
/// are read too if the scan `has_views`.
std::vector<PixelResponse> measure_responses(const runtime::Engine& engine, const Scan& scan,
                                             const Span& rows, bool has_views);

/// Refuses responses of which none is good.
void require_open_beam(const std::vector<PixelResponse>& responses, const Scan& scan,
                       const Span& rows);

}  // namespace asterism::scan
