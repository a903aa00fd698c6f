#pragma once

#include <cmath>
#include <numbers>

namespace reference {

struct KaiserBessel {
  double radius = 1.9;
  int order = 0;
  double alpha = 15;

  [[nodiscard]] double value(double distance) const {
    if (distance > radius) return 0;
    const double root = std::sqrt(1 - std::pow(distance / radius, 2));
    return std::pow(root, order) * std::cyl_bessel_i(order, alpha * root) /
           std::cyl_bessel_i(order, alpha);
  }

  /// By Simpson's rule, so that it owes nothing to the closed form.
  [[nodiscard]] double transform(double frequency) const {
    constexpr int steps = 200;
    double sum = 0;
    for (int i = 1; i <= steps; ++i) {
      const double r = radius * (i - 1e-12) / steps;
      const double phase = 2 * std::numbers::pi * frequency * r;
      sum += (i == steps ? 1 : 2 + i % 2 * 2) * value(r) * r * r *
             (phase > 0 ? std::sin(phase) / phase : 1);
    }
    return 4 * std::numbers::pi * sum * radius / (3 * steps);
  }
};

}  // namespace reference
