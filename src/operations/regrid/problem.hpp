#pragma once

#include "operations/regrid/plan.hpp"
#include "operations/regrid/volume_sink.hpp"

namespace asterism::regrid {

/// All that is settled and checked before the first task, whether the frames are there or not.
class Problem {
 public:
  Problem(runtime::Run& run, const RegridOptions& options, VolumeResidency residency);

  /// Calls `fill` with the destination, which only the first rank has, and ends the run.
  RegridResult finish(const std::function<void(VolumeSink*)>& fill) const;

  Demand demand;
  VolumeFormat format;
  SampleGeometry geometry;
  Plan plan;

 private:
  runtime::Run& run_;
};

}  // namespace asterism::regrid
