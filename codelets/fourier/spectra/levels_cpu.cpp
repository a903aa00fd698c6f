#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "codelets/fourier/spectra/levels_cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <algorithm>
#include <cmath>

#include "codelets/fourier/spectra/levels.hpp"

HWY_BEFORE_NAMESPACE();
namespace asterism::fourier::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

Levels levels_kernel(const float* pixels, int box) {
  // Sums about a typical pixel keep their precision under a large mean.
  const float a = pixels[0];
  const float b = pixels[box - 1];
  const float typical =
      std::max(std::min(a, b), std::min(std::max(a, b), pixels[box * (box - 1L)]));
  const int origin = box / 2;
  const hn::ScalableTag<float> d;
  const auto lanes = static_cast<int>(hn::Lanes(d));
  const int whole = box / lanes * lanes;
  // Each lane adds up a few rows in single precision, and then hands on to a double.
  constexpr int rows_at_once = 16;
  double sum = 0;
  double squares = 0;
  double corner_sum = 0;
  double corner_pixels = 0;
  for (int first_row = 0; first_row < box; first_row += rows_at_once) {
    auto sums = hn::Zero(d);
    auto squared = sums;
    auto corners = sums;
    for (int row = first_row; row < std::min(first_row + rows_at_once, box); ++row, pixels += box) {
      const int y = row - origin;
      const auto reach = static_cast<int>(std::sqrt(static_cast<double>(origin * origin - y * y)));
      corner_pixels += origin - reach + std::max(box - 1 - origin - reach, 0);
      const auto limit = hn::Set(d, static_cast<float>(reach));
      auto xs = hn::Iota(d, static_cast<float>(-origin));
      for (int x = 0; x < whole; x += lanes) {
        const auto value = hn::Sub(hn::LoadU(d, pixels + x), hn::Set(d, typical));
        sums = hn::Add(sums, value);
        squared = hn::MulAdd(value, value, squared);
        corners = hn::Add(corners, hn::IfThenElseZero(hn::Gt(hn::Abs(xs), limit), value));
        xs = hn::Add(xs, hn::Set(d, static_cast<float>(lanes)));
      }
      for (int x = whole; x < box; ++x) {
        const float value = pixels[x] - typical;
        sum += value;
        squares += value * value;
        corner_sum += std::abs(x - origin) > reach ? value : 0;
      }
    }
    sum += hn::GetLane(hn::SumOfLanes(d, sums));
    squares += hn::GetLane(hn::SumOfLanes(d, squared));
    corner_sum += hn::GetLane(hn::SumOfLanes(d, corners));
  }
  const double count = 1.0 * box * box;
  return {static_cast<float>(typical + corner_sum / corner_pixels),
          static_cast<float>(std::sqrt(std::abs(squares - sum * sum / count) / count))};
}

}  // namespace asterism::fourier::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace asterism::fourier {

HWY_EXPORT(levels_kernel);

Levels measure_levels(const float* pixels, int box) {
  return HWY_DYNAMIC_DISPATCH(levels_kernel)(pixels, box);
}

}  // namespace asterism::fourier
#endif
