#pragma once

#include "backproject/plan.hpp"
#include "io/stack_writer.hpp"
#include "runtime/run.hpp"

namespace asterism::backproject {

/// All that is settled and checked before the first task, whether the views are there or not.
struct Problem {
  Problem(runtime::Run& run, const BackprojectOptions& options);

  [[nodiscard]] BackprojectResult result(std::vector<float> values) const {
    return {geometry.x.count, geometry.y.count, geometry.slices.count, geometry.centre[0],
            std::move(values)};
  }

  scan::Scan scan;
  Geometry geometry;
  Demand demand;
  io::StackName name;
  io::StackHeader header;
};

}  // namespace asterism::backproject
