#pragma once

#include "scan/axis/outline.hpp"

namespace asterism::scan {

/// The place of a scan's axis, as given or found.
struct RotationAxis {
  /// Where the origin lands, as the options count it, but without their offset.
  Place origin;
  /// In degrees.
  double roll = 0;
  bool half_acquisition = false;
  Outline outline;
};

/// Finds and logs what the acquisition leaves open, and refuses what the views do not show. It does
/// not depend on which slices are wanted, so a preview has the axis of the whole volume.
RotationAxis resolve_axis(runtime::Run& run, const Scan& scan, const Acquisition& acquisition);

/// Warns if the sample is wider than the field of view. `remedy` is the operation's own advice.
void warn_of_wide_sample(const Scan& scan, const RotationAxis& axis, std::string_view remedy,
                         const RunOptions& run);

}  // namespace asterism::scan
