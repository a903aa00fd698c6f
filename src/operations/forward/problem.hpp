#pragma once

#include "asterism/projector.hpp"
#include "io/stacks/frames.hpp"
#include "io/stacks/stack_writer.hpp"
#include "projector/ray_tables.hpp"
#include "runtime/run/run.hpp"
#include "scan/slice_title.hpp"

namespace asterism::forward {

/// The geometry that some options give to a volume of this size.
struct PlannedViews {
  /// Refuses what is wrong with the options.
  PlannedViews(const ForwardOptions& options, const std::array<int, 3>& size,
               const RunOptions& run);

  VolumeGeometry volume;
  ProjectionGeometry projections;
  /// As they were given. The vector forms have none.
  std::vector<double> angles;
};

/// The opened and checked input of a forward projection.
struct Problem {
  Problem(runtime::Run& run, ForwardOptions given);

  ForwardOptions options;
  io::FrameSet stored;
  scan::SliceTitle title;
  /// The same, with their rows in backproject's order.
  io::FrameSet slices;
  PlannedViews views;
  projector::RayTables tables;
  io::StackHeader header;
  io::StackName name;
};

}  // namespace asterism::forward
