#pragma once

#include <vector>

#include "base/host_device.hpp"

namespace asterism::fourier {

/// The blob as kernels compute it: a polynomial in t = 1 - (distance / radius)^2, for t > 0.
struct BlobPolynomial {
  static constexpr int root_terms = 8;
  static constexpr int most_terms = 96;

  float radius;
  /// If so, the blob is the square of a polynomial of root_terms, which halves the work.
  bool is_root;
  int terms;
  /// Highest power first.
  float coefficients[most_terms];

  [[nodiscard]] ASTERISM_SHARED float operator()(float t) const {
    float sum = coefficients[0];
    for (int i = 1; i < terms; ++i) sum = sum * t + coefficients[i];
    return is_root ? sum * sum : sum;
  }
};

/// A Kaiser-Bessel window with the value 1 at its centre. Lengths are voxels. Within the radius:
///
///     blob(d) = s^order I_order(alpha s) / I_order(alpha),   s = sqrt(1 - (d / radius)²)
struct Blob {
  static constexpr int highest_order = 4;
  static constexpr double largest_alpha = 100;
  static constexpr double largest_radius = 8;
  static constexpr int table_steps = 4096;

  double radius;
  int order;
  double alpha;

  [[nodiscard]] double at_distance(double distance) const;

  /// The 3-D Fourier transform, at `frequency` cycles per voxel.
  [[nodiscard]] double transform(double frequency) const;

  [[nodiscard]] BlobPolynomial polynomial() const;

  /// Values at table_steps even steps of t from 0 to 1, and at one step more.
  [[nodiscard]] std::vector<float> table() const;
};

}  // namespace asterism::fourier
