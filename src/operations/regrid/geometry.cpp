#include "operations/regrid/geometry.hpp"

#include <algorithm>

#include "base/maths/degrees.hpp"

namespace asterism::regrid {
namespace {

// Of sample i of n, from the middle of their span.
double offset_of(int i, int n) { return (i - (n - 1) / 2.0) / n; }

}  // namespace

SampleGeometry::SampleGeometry(const RegridOptions& options,
                               const detector::DetectorPlacement& placement, int width, int height,
                               double angle_step)
    : shape_{.width = width,
             .per_side = options.pixel_oversampling,
             .turns = options.angle_oversampling,
             .focus = static_cast<float>(placement.focus()),
             .scale = static_cast<float>(options.scale),
             .turn_step = static_cast<float>(radians_per_degree * std::abs(angle_step) /
                                             options.angle_oversampling)},
      placement_(placement),
      height_(height),
      side_(options.side),
      scale_(options.scale),
      angle_step_(angle_step) {
  const int n = shape_.per_side;
  for (int i = 0; i < width * n; ++i) {
    const int column = i / n;
    columns.push_back(static_cast<float>(placement.directions[0] *
                                         (column + offset_of(i % n, n) - placement.beam[0])));
  }
  for (int j = 0; j < height * n; ++j) {
    const int row = j / n;
    // Within a pixel, y always rises.
    const double y = placement.directions[1] * (row - placement.beam[1]) + offset_of(j % n, n);
    const double place = y / options.scale + 0.5;
    rows.push_back({static_cast<float>(y), static_cast<float>(y / options.scale),
                    static_cast<int>(std::floor(place)) + side_ / 2,
                    static_cast<float>(place - std::floor(place))});
  }
}

std::vector<ScaledTurn> SampleGeometry::turns_at(const std::vector<double>& angles) const {
  std::vector<ScaledTurn> turns;
  for (const double middle : angles) {
    for (int k = 0; k < shape_.turns; ++k) {
      const double angle = radians_per_degree * (middle + angle_step_ * offset_of(k, shape_.turns));
      turns.push_back({static_cast<float>(std::cos(angle) / scale_),
                       static_cast<float>(std::sin(angle) / scale_)});
    }
  }
  return turns;
}

PixelSampling SampleGeometry::sampling() const {
  PixelSampling sampling = shape_;
  sampling.columns = columns.data();
  sampling.rows = rows.data();
  return sampling;
}

Span SampleGeometry::rows_for(int first_layer, int layers) const {
  const double beam_y = placement_.beam[1];
  const double stretch = placement_.stretch(shape_.width, height_);
  const int middle = side_ / 2;
  const auto edge_of = [&](int layer) {
    return placement_.directions[1] * shape_.scale * (layer - middle - 0.5);
  };
  const auto [low, high] = std::minmax({edge_of(first_layer), edge_of(first_layer + layers)});
  const auto row_at = [&](double row) {
    return static_cast<int>(std::clamp<double>(row, 0, height_));
  };
  const int first = row_at(std::floor(beam_y + std::min(low, stretch * low) - 0.5));
  return {first, row_at(std::ceil(beam_y + std::max(high, stretch * high) + 0.5) + 1) - first};
}

Span SampleGeometry::new_rows_for(int first_layer, int layers) const {
  const Span all = rows_for(first_layer, layers);
  if (first_layer == 0) return all;
  const Span earlier = rows_for(0, first_layer);
  const int first = placement_.directions[1] > 0 ? std::max(all.first, earlier.end()) : all.first;
  const int end = placement_.directions[1] > 0 ? all.end() : std::min(all.end(), earlier.first);
  return {first, std::max(end - first, 0)};
}

}  // namespace asterism::regrid
