#include "simulate/speckles.hpp"

#include <numbers>

#include "base/maths/degrees.hpp"

namespace asterism::simulate {

Speckles::Speckles(const detector::DetectorPlacement& placement, int width, int height,
                   double counts)
    : peak_(1e4 * counts), envelope_width_(static_cast<float>(std::max(width, height)) / 20) {
  const double focus = placement.focus();
  for (int row = 0; row < height; ++row) {
    for (int column = 0; column < width; ++column) {
      const double x = placement.directions[0] * (column - placement.beam[0]);
      const double y = placement.directions[1] * (row - placement.beam[1]);
      const double shortened = focus / std::hypot(x, y, focus);
      pixels_.push_back({static_cast<float>(x * shortened), static_cast<float>(y * shortened),
                         static_cast<float>(focus * (shortened - 1))});
    }
  }
}

float Speckles::at(float x, float y, float z) const {
  constexpr float turn = 2 * std::numbers::pi_v<float>;
  const float second = turn * (0.031F * x + 0.012F * y - 0.008F * z);
  const float third = turn * (-0.009F * x + 0.021F * y + 0.027F * z);
  const float real = 0.6F + 0.25F * std::cos(second) + 0.15F * std::cos(third);
  const float imaginary = 0.25F * std::sin(second) + 0.15F * std::sin(third);
  const float envelope = 1 / (1 + (x * x + y * y + z * z) / (envelope_width_ * envelope_width_));
  return static_cast<float>(peak_) * envelope * envelope * (real * real + imaginary * imaginary);
}

void Speckles::expose(double angle, std::vector<float>& means) const {
  const auto cosine = static_cast<float>(std::cos(angle * radians_per_degree));
  const auto sine = static_cast<float>(std::sin(angle * radians_per_degree));
  means.clear();
  for (const auto& [x, y, z] : pixels_)
    means.push_back(at(x * cosine + z * sine, y, z * cosine - x * sine));
}

}  // namespace asterism::simulate
