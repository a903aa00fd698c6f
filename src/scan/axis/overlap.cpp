#include "scan/axis/axis.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/fail.hpp"
#include "scan/angles.hpp"

namespace asterism::scan {

std::vector<float> overlap_weights(double axis, int width, int first, int count) {
  std::vector<float> weights(static_cast<std::size_t>(count));
  const double to_long_side = 2 * axis < width ? 1 : -1;
  const double overlap = std::min(axis, width - axis) - 0.5;
  for (int x = first; float& weight : weights) {
    const double from_axis = std::clamp(to_long_side * (x++ + 0.5 - axis) / overlap, -1.0, 1.0);
    weight = static_cast<float>(1 + std::sin(std::numbers::pi / 2 * from_axis));
  }
  return weights;
}

void check_overlap(double axis, int width) {
  if (std::min(axis, width - axis) >= 1) return;
  fail_input(
      "`half_acquisition` needs the axis at least a pixel from the edge, and it is at column "
      "{:.9g} of {}",
      axis, width);
}

void check_whole_turn(const std::vector<double>& angles) {
  if (const double missing = Coverage(angles, 360).missing; missing > 90)
    fail_input("`half_acquisition` needs a whole turn, and the views miss {:.4g} degrees of it",
               missing);
}

}  // namespace asterism::scan
