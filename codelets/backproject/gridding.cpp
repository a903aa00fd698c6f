#include "codelets/backproject/gridding.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace asterism::backproject {

GriddingSizes GriddingSizes::fitting(const VoxelBox& box, int width, double lowest,
                                     double highest) {
  // No voxel may land on a repetition of the row, nor on what rings out from one.
  constexpr int ringing = 16;
  const double period = std::max({1.0 * width, highest, width - lowest}) + ringing;
  const auto cells = [](const GridAxis& axis) {
    return fft::smooth_length(
        static_cast<int>(std::ceil(GriddingWindow::oversampling * axis.count)));
  };
  static_assert(fft::smooth_step % cell_block == 0);
  return {fft::smooth_length(static_cast<int>(std::ceil(period))), cells(box.x), cells(box.y)};
}

std::vector<float> window_corrections(const VoxelBox& box, const GriddingSizes& sizes) {
  constexpr int steps = 96;
  constexpr double step = GriddingWindow::reach / steps;
  std::vector<float> corrections;
  for (const auto& [count, cells] :
       {std::pair(box.x.count, sizes.columns), std::pair(box.y.count, sizes.rows)}) {
    for (int i = -count / 2; i < count - count / 2; ++i) {
      double transform = 0;
      for (int k = 0; k < steps; ++k) {
        const double t = (k + 0.5) * step;
        transform += 2 * step * GriddingWindow::at(static_cast<float>(t)) *
                     std::cos(2 * std::numbers::pi * t * i / cells);
      }
      corrections.push_back(static_cast<float>(1 / transform));
    }
  }
  return corrections;
}

}  // namespace asterism::backproject
