#pragma once

#include "codelets/integrate/outlines.hpp"

namespace asterism::integrate {

/// A pixel with straight sides, in any coordinates. Its signed areas are sums over the sides of the
/// integral of y along x.
class Quadrilateral {
 public:
  Quadrilateral(const Corners& x, const Corners& y) : x_(x), base_(span_of(y).low) {
    for (std::size_t i = 0; i < 4; ++i) {
      const double run = x[(i + 1) % 4] - x[i];
      y_[i] = y[i] - base_;
      slopes_[i] = run != 0 ? (y[(i + 1) % 4] - y[i]) / run : 0;
    }
  }

  [[nodiscard]] double area_before(double x) const {
    double area = 0;
    for (std::size_t i = 0; i < 4; ++i) {
      const double from = lesser(x_[i], x);
      const double to = lesser(x_[(i + 1) % 4], x);
      area += (to - from) * height_at(i, 0.5 * (from + to));
    }
    return area;
  }

  /// Of the part that is also below y.
  [[nodiscard]] double area_before(double x, double y) const {
    const double top = y - base_;
    double area = 0;
    for (std::size_t i = 0; i < 4; ++i) {
      const double from = lesser(x_[i], x);
      const double to = lesser(x_[(i + 1) % 4], x);
      const double low = lesser(height_at(i, from), height_at(i, to));
      const double high = greater(height_at(i, from), height_at(i, to));
      double mean = lesser(0.5 * (low + high), top);
      if (low < top && top < high) mean = top - 0.5 * (top - low) * (top - low) / (high - low);
      area += (to - from) * mean;
    }
    return area;
  }

 private:
  [[nodiscard]] double height_at(std::size_t side, double x) const {
    return y_[side] + slopes_[side] * (x - x_[side]);
  }

  Corners x_;
  double base_;
  Corners y_{};
  Corners slopes_{};
};

}  // namespace asterism::integrate
