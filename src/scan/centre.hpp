#pragma once

#include "runtime/engine.hpp"
#include "scan/scan.hpp"

namespace asterism::scan {

struct CentreSearch {
  /// In laminography opposite views are no mirror images, but the mean of all views is its own.
  bool is_tilted;
  /// The axis may lie close to an edge of the detector.
  bool is_off_centre;
  /// The rows around this one are used, and fewer of them if the axis leans.
  double middle_row;
  double roll_degrees;
  /// The detector's column at which cropped frames start.
  int first_column = 0;
};

/// Finds and logs the column of the axis on the detector. It does not depend on which slices are
/// wanted, so a preview has the centre of the whole volume.
double find_centre(const runtime::Engine& engine, const Scan& scan, const CentreSearch& search,
                   const RunOptions& run);

}  // namespace asterism::scan
