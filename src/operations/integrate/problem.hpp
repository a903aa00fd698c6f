#pragma once

#include "operations/integrate/demand.hpp"
#include "runtime/run/run.hpp"

namespace asterism::integrate {

/// All that is settled and checked before the first task, whether the frames are there or not.
struct Problem {
  Problem(runtime::Run& run, const IntegrateOptions& options);

  /// Without the curves.
  [[nodiscard]] IntegrateResult result(int frames) const;

  const Unit& unit;
  io::Poni poni;
  frames::Detector detector;
  frames::Source source;
  Layout layout;
  Demand demand;
  OutputPlan outputs;
};

}  // namespace asterism::integrate
