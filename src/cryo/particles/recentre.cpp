#include "cryo/particles/recentre.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <vector>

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

}  // namespace asterism::cryo
