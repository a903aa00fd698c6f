#pragma once

#include "regrid/destination.hpp"
#include "regrid/plan.hpp"

namespace asterism::regrid {

/// All that is settled and checked before the first task, whether the frames are there or not.
class Problem {
 public:
  Problem(runtime::Run& run, const RegridOptions& options, Holding holding);

  /// Calls `fill` with the destination, which only the first rank has, and ends the run.
  RegridResult finish(const std::function<void(Destination*)>& fill) const;

  Demand demand;
  VolumeFormat format;
  Geometry geometry;
  Plan plan;

 private:
  runtime::Run& run_;
};

}  // namespace asterism::regrid
