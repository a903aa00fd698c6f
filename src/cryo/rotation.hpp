#pragma once

#include <cmath>

#include "base/degrees.hpp"
#include "codelets/fourier/volume.hpp"

namespace asterism::fourier {

using Vector = Triple<double>;

/// A 3 x 3 matrix, by rows.
struct Matrix {
  Vector x{1, 0, 0};
  Vector y{0, 1, 0};
  Vector z{0, 0, 1};

  /// The transpose times `v`.
  [[nodiscard]] Vector combine(const Vector& v) const { return v.x * x + v.y * y + v.z * z; }

  Matrix operator*(const Matrix& right) const {
    return {right.combine(x), right.combine(y), right.combine(z)};
  }
};

/// The ZYZ matrix of RELION and Xmipp. Its rows are the image's x and y axes and the beam.
inline Matrix pose_matrix(double rot, double tilt, double psi) {
  const double ca = std::cos(rot * radians_per_degree);
  const double sa = std::sin(rot * radians_per_degree);
  const double cb = std::cos(tilt * radians_per_degree);
  const double sb = std::sin(tilt * radians_per_degree);
  const double cg = std::cos(psi * radians_per_degree);
  const double sg = std::sin(psi * radians_per_degree);
  const Vector meridian{cb * ca, cb * sa, -sb};
  const Vector parallel{-sa, ca, 0};
  return {cg * meridian + sg * parallel, -sg * meridian + cg * parallel, {sb * ca, sb * sa, cb}};
}

/// Anticlockwise, seen from the tip of `axis`.
inline Matrix turn_about(const Vector& axis, double degrees) {
  const Vector n = 1 / std::sqrt(dot(axis, axis)) * axis;
  const double c = std::cos(degrees * radians_per_degree);
  const Vector s = std::sin(degrees * radians_per_degree) * n;
  return {(1 - c) * n.x * n + Vector{c, -s.z, s.y}, (1 - c) * n.y * n + Vector{s.z, c, -s.x},
          (1 - c) * n.z * n + Vector{-s.y, s.x, c}};
}

}  // namespace asterism::fourier
