#pragma once

#include <Eigen/Core>

namespace asterism {

using Vector3 = Eigen::Vector3d;
using Matrix3 = Eigen::Matrix3d;

/// Anticlockwise, seen from the tip of `axis`.
Matrix3 rotation_about(const Vector3& axis, double radians);

/// The ZYZ matrix of RELION and Xmipp for rot, tilt and psi in degrees. Its rows are an image's x
/// and y axes and the beam.
Matrix3 euler_matrix(const Vector3& angles);

/// Its inverse.
Vector3 euler_angles(const Matrix3& matrix);

}  // namespace asterism
