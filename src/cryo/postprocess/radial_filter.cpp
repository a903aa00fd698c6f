#include "cryo/postprocess/radial_filter.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace asterism::cryo {

RadialTable low_pass_table(int box, double radius, int edge) {
  const int half_edge = edge / 2;
  const double first = std::max(std::round(radius) - half_edge, 0.0);
  const double last = std::round(radius) + half_edge;
  RadialTable table(radial_table_size(box));
  for (double squared = 0; double& factor : table) {
    const double r = std::sqrt(squared++);
    factor = r <= first  ? 1
             : r >= last ? 0
                         : 0.5 + 0.5 * std::cos(std::numbers::pi * (r - first) / (last - first));
  }
  return table;
}

void filter_radially(fft::VolumeFft transform, const RadialTable& table, const io::Map& result) {
  const fft::VolumeFft::Grid grid = transform.grid();
  std::move(transform).filter_into(result.values(), [&](std::size_t x, auto& plane) {
    grid.for_each_sample(x, [&](std::size_t i, std::size_t squared_radius) {
      const auto factor =
          static_cast<float>(squared_radius < table.size() ? table[squared_radius] : 0);
      plane[i] = {factor * plane[i].re, factor * plane[i].im};
    });
  });
}

}  // namespace asterism::cryo
