#pragma once

// Arithmetic on the pieces of a solver's arrays. Each kernel is a function of one element's index,
// and a loop for each device.

#include <cmath>
#include <cstddef>

#include "base/host_device.hpp"

namespace asterism::runtime {
class CudaWorker;
class Team;
}  // namespace asterism::runtime

namespace asterism::algebra {

/// With terms left out whose factor is 0:
///
///     y = clamp((keep · y + factor · x + constant) / (w + offset), low, high)
///
/// There is no division without a w. The quotient is 0 where the divisor is below 1e-6.
struct Combination {
  float keep = 0;
  float factor = 0;
  float constant = 0;
  float offset = 0;
  float low = -HUGE_VALF;
  float high = HUGE_VALF;
  std::size_t count = 0;
  float* y = nullptr;
  const float* x = nullptr;
  const float* w = nullptr;

  ASTERISM_SHARED void apply(std::size_t i) const {
    float value = constant;
    if (keep != 0) value += keep * y[i];
    if (factor != 0) value += factor * x[i];
    if (w != nullptr) value = w[i] + offset < 1e-6F ? 0 : value / (w[i] + offset);
    // In this order, NaN stays NaN.
    y[i] = lesser(high, greater(low, value));
  }
};

/// The scalar product of x and y, in double precision: it is the total of the `sums`. The parts
/// make it the same for every team.
struct ScalarProduct {
  static constexpr int parts = 1024;
  std::size_t count;
  const float* x;
  const float* y;
  double* sums;
};

/// A slab of a volume, as [y][x][z].
struct SlabSides {
  int nx;
  int ny;
  int depth;
  /// Of the slabs below and above it, or 0 if it is the first or the last.
  int depth_below;
  int depth_above;

  [[nodiscard]] ASTERISM_SHARED std::ptrdiff_t columns() const {
    return static_cast<std::ptrdiff_t>(nx) * ny;
  }
};

/// q += factor · ∇u, and then each vector of q is shortened to at most `radius`. The gradient has
/// forward differences, which are 0 at the far faces.
struct GradientStep {
  SlabSides sides;
  float factor;
  float radius;
  const float* u;
  const float* u_above;
  float* qx;
  float* qy;
  float* qz;

  ASTERISM_SHARED void apply(int x, int y, int z) const {
    const std::ptrdiff_t column = static_cast<std::ptrdiff_t>(y) * sides.nx + x;
    const std::ptrdiff_t i = column * sides.depth + z;
    const float own = u[i];
    float above = own;
    if (z + 1 < sides.depth) {
      above = u[i + 1];
    } else if (sides.depth_above > 0) {
      above = u_above[column * sides.depth_above];
    }
    const std::ptrdiff_t row = static_cast<std::ptrdiff_t>(sides.nx) * sides.depth;
    const float a = qx[i] + factor * (u[x + 1 < sides.nx ? i + sides.depth : i] - own);
    const float b = qy[i] + factor * (u[y + 1 < sides.ny ? i + row : i] - own);
    const float c = qz[i] + factor * (above - own);
    const float length = sqrtf(a * a + b * b + c * c);
    const float scale = length > radius ? radius / length : 1;
    qx[i] = scale * a;
    qy[i] = scale * b;
    qz[i] = scale * c;
  }
};

/// u -= div q, which adds the transpose of that gradient. q is 0 across the far faces.
struct DivergenceStep {
  SlabSides sides;
  const float* qx;
  const float* qy;
  const float* qz;
  const float* qz_below;
  float* u;

  ASTERISM_SHARED void apply(int x, int y, int z) const {
    const std::ptrdiff_t column = static_cast<std::ptrdiff_t>(y) * sides.nx + x;
    const std::ptrdiff_t i = column * sides.depth + z;
    float inflow = 0;
    if (z > 0) {
      inflow = qz[i - 1];
    } else if (sides.depth_below > 0) {
      inflow = qz_below[(column + 1) * sides.depth_below - 1];
    }
    if (x > 0) inflow += qx[i - sides.depth];
    if (y > 0) inflow += qy[i - static_cast<std::ptrdiff_t>(sides.nx) * sides.depth];
    u[i] += inflow - qx[i] - qy[i] - qz[i];
  }
};

/// The copy of a box between two arrays whose fastest axes differ. Strides are in elements:
///
///     to[i + j · to_stride + k · to_page] = scale · from[i · from_stride + j + k · from_page]
struct Transposition {
  /// The ends of i, j and k.
  int length;
  int breadth;
  int pages;
  std::ptrdiff_t from_stride;
  std::ptrdiff_t from_page;
  std::ptrdiff_t to_stride;
  std::ptrdiff_t to_page;
  float scale;
  const float* from;
  float* to;
};

void apply(const Combination& kernel, const runtime::Team& team);
void apply(const ScalarProduct& kernel, const runtime::Team& team);
void apply(const GradientStep& kernel, const runtime::Team& team);
void apply(const DivergenceStep& kernel, const runtime::Team& team);
void apply(const Transposition& kernel, const runtime::Team& team);

void apply(const Combination& kernel, runtime::CudaWorker& worker);
void apply(const ScalarProduct& kernel, runtime::CudaWorker& worker);
void apply(const GradientStep& kernel, runtime::CudaWorker& worker);
void apply(const DivergenceStep& kernel, runtime::CudaWorker& worker);
void apply(const Transposition& kernel, runtime::CudaWorker& worker);

}  // namespace asterism::algebra
