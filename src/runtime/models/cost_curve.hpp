#pragma once

#include <map>

#include "runtime/tasks/placement.hpp"

namespace asterism::runtime {

/// The time that a task takes for some amount of work.
struct Timing {
  double work = 0;
  double seconds = 0;
  int samples = 0;

  [[nodiscard]] double seconds_per_unit() const { return seconds / work; }
};

/// The curve of time against work for one codelet in one placement. It holds a timing for each size
/// class that has been seen and predicts every other size from them, so that a new box needs no
/// calibration.
class CostCurve {
 public:
  /// Classes are a factor of four wide.
  static int size_class(double work);

  [[nodiscard]] bool empty() const { return points_.empty(); }
  [[nodiscard]] const std::map<int, Timing>& points() const { return points_; }

  /// Needs at least one point.
  [[nodiscard]] double predict(double work) const;

  /// Replaces the timing of that size class.
  void set(const Timing& timing) { points_[size_class(timing.work)] = timing; }

  /// Takes in a timing from a real run, and says whether the curve changed.
  bool settle(Timing timing);

 private:
  std::map<int, Timing> points_;
};

/// What is known of one codelet on this machine. It does not change while a job runs.
using Predictions = std::map<Placement, CostCurve>;

}  // namespace asterism::runtime
