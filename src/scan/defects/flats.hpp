#pragma once

#include "scan/scan.hpp"

namespace asterism::scan {

/// The flats and darks of a scan, as they were found. Any may be empty.
struct References {
  io::FrameSet flats;
  io::FrameSet flats_after;
  io::FrameSet darks;
  /// `flats` are frames of the same series as the views, so their numbers say when they were taken.
  bool lie_among_views = false;
};

/// Gives the scan its darks and its series of flats. It leaves out flats without beam, and
/// interpolates between series that differ by more than their noise.
void resolve_flats(runtime::Run& run, References references, Scan& scan);

}  // namespace asterism::scan
