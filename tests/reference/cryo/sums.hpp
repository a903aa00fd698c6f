#pragma once

#include "reference/cryo/scene.hpp"
#include "reference/dft.hpp"

namespace reference {

struct Sum {
  Complex data = 0;
  double weight = 0;

  void add(const Sum& other, double factor) {
    data += factor * other.data;
    weight += factor * other.weight;
  }
};

/// The sums of a whole Fourier volume. Voxels beyond the radius read as zero.
class Sums {
 public:
  explicit Sums(double radius)
      : radius_(radius),
        half_(static_cast<int>(radius)),
        sums_(static_cast<std::size_t>(std::pow(2 * half_ + 1, 3))) {}

  [[nodiscard]] double radius() const { return radius_; }

  [[nodiscard]] Sum at(int x, int y, int z) const {
    return holds(x, y, z) ? sums_[index(x, y, z)] : Sum();
  }

  void add(int x, int y, int z, const Sum& sum, double factor) {
    if (holds(x, y, z)) sums_[index(x, y, z)].add(sum, factor);
  }

  template <class Body>
  void for_each(Body body) const {
    for_each_near({0, 0, 0}, radius_, [&](int x, int y, int z) {
      if (holds(x, y, z)) body(x, y, z);
    });
  }

  /// The voxels of the cube that reaches this far around a point.
  template <class Body>
  static void for_each_near(const Point& p, double reach, Body body) {
    const auto low = [&](std::size_t axis) { return static_cast<int>(std::ceil(p[axis] - reach)); };
    for (int z = low(2); z <= p[2] + reach; ++z) {
      for (int y = low(1); y <= p[1] + reach; ++y) {
        for (int x = low(0); x <= p[0] + reach; ++x) body(x, y, z);
      }
    }
  }

  static double tent(const Point& p, int x, int y, int z) {
    return (1 - std::abs(x - p[0])) * (1 - std::abs(y - p[1])) * (1 - std::abs(z - p[2]));
  }

  [[nodiscard]] Sum between(const Point& p) const {
    Sum sum;
    for_each_near(p, 1, [&](int x, int y, int z) { sum.add(at(x, y, z), tent(p, x, y, z)); });
    return sum;
  }

 private:
  [[nodiscard]] bool holds(int x, int y, int z) const {
    return x * x + y * y + z * z <= radius_ * radius_;
  }

  [[nodiscard]] std::size_t index(int x, int y, int z) const {
    const int i = x + half_ + (2 * half_ + 1) * (y + half_ + (2 * half_ + 1) * (z + half_));
    return static_cast<std::size_t>(i);
  }

  double radius_;
  int half_;
  std::vector<Sum> sums_;
};

struct Method;

/// Adds one shot to the sums of a volume whose padded side is `width` Å.
void insert(const Group& group, Shot shot, const Method& method, double gain, double width,
            double cutoff, Sums& sums);

}  // namespace reference
