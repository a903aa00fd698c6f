#include "runtime/models/cost_curve.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>

namespace asterism::runtime {

int CostCurve::size_class(double work) { return std::ilogb(std::max(work, 1.0)) / 2; }

double CostCurve::predict(double work) const {
  const auto above = std::find_if(points_.begin(), points_.end(),
                                  [&](const auto& point) { return point.second.work >= work; });
  if (above == points_.end()) return work * points_.rbegin()->second.seconds_per_unit();
  const Timing& high = above->second;
  // Part of a small task's time is overhead, which does not shrink with the work.
  if (above == points_.begin()) return high.seconds * std::sqrt(work / high.work);
  const Timing& low = std::prev(above)->second;
  return std::lerp(low.seconds, high.seconds, (work - low.work) / (high.work - low.work));
}

// Noise only ever slows a task, and a placement that looks slow is never tried again. So a known
// class only moves down, by a clear margin, and a new one may be at most twice its prediction.
bool CostCurve::settle(Timing timing) {
  if (const auto known = points_.find(size_class(timing.work)); known != points_.end()) {
    if (timing.seconds_per_unit() > 0.8 * known->second.seconds_per_unit()) return false;
  } else if (!empty()) {
    timing.seconds = std::min(timing.seconds, 2 * predict(timing.work));
  }
  set(timing);
  return true;
}

}  // namespace asterism::runtime
