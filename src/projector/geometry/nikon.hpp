#pragma once

#include "projector/geometry/placement.hpp"

namespace asterism::projector {

/// Turns a Nikon scan, whose input names its .xtekct file, into a cone-beam scan of TIFF files.
/// Options that are given overrule the file.
void adopt_nikon_settings(ScanOptions& scan, ScanPlacement& o, const RunOptions& run);

}  // namespace asterism::projector
