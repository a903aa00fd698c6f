#pragma once

#include "scan/scan.hpp"

namespace asterism::scan {

/// Finds bands of up to three detector rows that are dead or stuck in the flats, which have no good
/// pixel in their own row. From then on the scan's frames are read with those rows interpolated.
void mend_dead_rows(runtime::Run& run, Scan& scan);

/// The same frames, with these bands of rows interpolated as they are read.
std::shared_ptr<const io::Frames> with_rows_mended(std::shared_ptr<const io::Frames> frames,
                                                   const std::vector<Span>& bands);

}  // namespace asterism::scan
