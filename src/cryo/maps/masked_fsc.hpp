#pragma once

#include "asterism/fsc.hpp"
#include "io/images/map.hpp"
#include "runtime/run/engine.hpp"

namespace asterism::cryo {

/// The FSC within a mask, less the correlation that the mask adds, which shows when the maps'
/// phases are made random at high resolution. It leaves both maps multiplied by the mask.
FscCurve correlate_within_mask(const runtime::Engine& engine, const RunOptions& run,
                               const io::Map& first, const io::Map& second, const io::Map& mask,
                               double pixel_size, bool force_mask);

}  // namespace asterism::cryo
