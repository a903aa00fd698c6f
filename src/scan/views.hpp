#pragma once

#include "io/beamline/scan_file.hpp"
#include "scan/scan.hpp"

namespace asterism::scan {

/// Gives the scan the view numbers that the options ask for, and refuses any that has no data.
void pick_views(const ScanOptions& options, Scan& scan);

/// Leaves out the blank views, and gives the others their angles: from the options, from the file,
/// or else from what the views show.
void resolve_views(runtime::Run& run, const ScanOptions& options, const Acquisition& acquisition,
                   const io::ScanFile& file, Scan& scan);

}  // namespace asterism::scan
