#include "cryo/particles/recentre.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <vector>

#include "base/maths/elementary.hpp"
#include "codelets/fourier/spectra/levels.hpp"

namespace asterism::cryo {
namespace {

// The interpolating spline falls by 3.7 with every pixel, so this many reach single precision.
constexpr int taps = 24;

double b_spline(double x) {
  x = std::abs(x);
  return x < 1 ? 2.0 / 3 - x * x * (1 - x / 2) : std::pow(std::max(2 - x, 0.0), 3) / 6;
}

// The spline through 1 at 0 and through 0 at every other whole number.
double cardinal_spline(double x) {
  using std::numbers::sqrt3;
  const auto first = static_cast<int>(std::floor(x)) - 1;
  double sum = 0;
  for (int k = first; k < first + 4; ++k)
    sum += sqrt3 * std::pow(sqrt3 - 2, std::abs(k)) * b_spline(x - k);
  return sum;
}

// Shifts along y and transposes, so that two calls do both axes with the same vector loop.
void shift_and_transpose(const float* in, float* out, int box, double shift) {
  const int first = static_cast<int>(std::floor(shift)) - taps / 2 + 1;
  std::array<float, taps> weights{};
  for (int tap = 0; float& weight : weights)
    weight = static_cast<float>(cardinal_spline(first + tap++ - shift));

  const auto side = static_cast<std::size_t>(box);
  std::vector<float> row(side);
  for (int y = 0; y < box; ++y) {
    std::fill(row.begin(), row.end(), 0.0F);
    for (int tap = 0; const float weight : weights) {
      const float* source =
          in + static_cast<std::size_t>(((y - first - tap++) % box + box) % box) * side;
      for (std::size_t x = 0; x < side; ++x) row[x] += weight * source[x];
    }
    for (std::size_t x = 0; x < side; ++x) out[x * side + static_cast<std::size_t>(y)] = row[x];
  }
}

}  // namespace

void mirror_image(std::span<float> pixels, int box) {
  for (auto row = pixels.begin(); row != pixels.end(); row += box) {
    std::reverse(row + (box % 2 == 0 ? 1 : 0), row + box);
  }
}

void shift_image(std::span<float> pixels, int box, double x, double y) {
  if (x == 0 && y == 0) return;
  std::vector<float> transposed(pixels.size());
  shift_and_transpose(pixels.data(), transposed.data(), box, y);
  shift_and_transpose(transposed.data(), pixels.data(), box, x);
}

void fade_to_circle(std::span<float> pixels, int box) {
  const float width = std::min(5.0F, static_cast<float>(box) / 4);
  const float background = fourier::measure_levels(pixels.data(), box).background;
  const int origin = box / 2;
  for (int y = -origin; y < box - origin; ++y) {
    float* row = &pixels[static_cast<std::size_t>((y + origin) * box + origin)];
#pragma omp simd
    for (int x = -origin; x < box - origin; ++x) {
      const float inside =
          static_cast<float>(origin) - std::sqrt(static_cast<float>(x * x + y * y));
      const float share = lesser(greater(inside / width, 0.0F), 1.0F);
      row[x] = (row[x] - background) * (0.5F - 0.5F * cosine_of_turns(share / 2));
    }
  }
}

}  // namespace asterism::cryo
