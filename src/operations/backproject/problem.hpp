#pragma once

#include "operations/backproject/plan.hpp"
#include "scan/axis/axis.hpp"
#include "scan/tasks/slice_sink.hpp"

namespace asterism::backproject {

/// All that is settled and checked before the first task, whether the views are there or not.
struct Problem {
  Problem(runtime::Run& run, BackprojectOptions given, bool has_views = true);

  [[nodiscard]] BackprojectResult result(std::vector<float> values) const {
    return {geometry.x.count,  geometry.y.count,   geometry.slices.count, geometry.centre[0],
            std::move(values), geometry.centre[1], options.roll_angle};
  }

  [[nodiscard]] scan::SliceSink open_sink(runtime::Run& run) const;

  /// With what was found in the views filled in.
  BackprojectOptions options;
  scan::Scan scan;
  scan::RotationAxis axis;
  SliceStack geometry;
  Demand demand;
  io::StackName name;
  io::StackHeader header;
};

}  // namespace asterism::backproject
