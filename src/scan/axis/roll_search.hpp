#pragma once

#include "runtime/run/engine.hpp"
#include "scan/scan.hpp"

namespace asterism::scan {

/// A roll on the frames, and how far from it the true one may be.
struct RollEstimate {
  double degrees;
  double error;
};

/// Finds the line, up to 45 degrees from the columns, about which views mirror each other.
/// It looks at up to `most_rows` in the middle. Nothing if the frames have too few rows, or show no
/// such line.
std::optional<RollEstimate> measure_roll(const runtime::Engine& engine, const Scan& scan, Beam beam,
                                         int most_rows = 512);

}  // namespace asterism::scan
