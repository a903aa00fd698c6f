#pragma once

#include "operations/sart/geometry.hpp"
#include "operations/sart/masks_and_start.hpp"
#include "operations/sart/sweeps/schedule.hpp"
#include "scan/tasks/read_task.hpp"

namespace asterism::sart {

/// What a run has settled before its tasks start.
struct Demand {
  const SartOptions& options;
  const scan::Scan& scan;
  /// The detector rows that become slices.
  Span rows;
  const ScanRays& geometry;
  const MasksAndStart& masks_and_start;
  const Schedule& schedule;

  /// What the slices of these rows need of the scan.
  [[nodiscard]] scan::Block block_of(const Span& some_rows) const {
    return {{0, scan.views()}, some_rows, geometry.roll};
  }
};

}  // namespace asterism::sart
