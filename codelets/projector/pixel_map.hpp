#pragma once

#include <cmath>

#include "base/host_device.hpp"

namespace asterism::runtime {
class CudaWorker;
class Team;
}  // namespace asterism::runtime

namespace asterism::projector {

/// The function x · X + y · Y + z · Z + first of a point.
struct alignas(16) LinearForm {
  float x;
  float y;
  float z;
  float first;

  [[nodiscard]] ASTERISM_SHARED float level(float its_x, float its_y) const {
    return fmaf(its_x, x, fmaf(its_y, y, first));
  }
};

/// The 3 x 4 matrix of one view. A point lands column / depth columns and row / depth rows from the
/// middle of the detector; a fan's row is not divided. The depth is 0 at the source and 1 on the
/// detector, and it is 1 everywhere in a parallel beam.
struct PixelMap {
  LinearForm column;
  LinearForm row;
  LinearForm depth;
};

/// The whole numbers from `first` up to `end`, which is left out.
struct StepRange {
  int first;
  int end;

  /// Keeps the i for which low < start + i · step < high, and perhaps one more at either end.
  ASTERISM_SHARED void keep(float start, float step, float low, float high) {
    constexpr float furthest = 1e9F;
    const float inverse = fabsf(step) > 1e-20F ? 1 / step : 1e20F;
    // The margin is for the rounding of lines that are nearly level.
    const float a = greater(lesser((low - 0.01F - start) * inverse, furthest), -furthest);
    const float b = greater(lesser((high + 0.01F - start) * inverse, furthest), -furthest);
    first = greater(first, static_cast<int>(ceilf(lesser(a, b))));
    end = lesser(end, static_cast<int>(floorf(greater(a, b))) + 1);
  }
};

}  // namespace asterism::projector
