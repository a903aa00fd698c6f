#pragma once

#include <vector>

namespace asterism::scan {

/// How views cover a half turn or a whole one. Angles are in degrees.
struct Coverage {
  /// Each view's share of the circle; they sum to pi.
  std::vector<float> weights;
  /// Gaps far wider than the others, in all. The views beside them do not stand for them.
  double missing = 0;

  Coverage(const std::vector<double>& angles, double period);
};

}  // namespace asterism::scan
