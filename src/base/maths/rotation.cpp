#include "base/maths/rotation.hpp"

#include <Eigen/Geometry>

#include "base/maths/degrees.hpp"

namespace asterism {

Matrix3 rotation_about(const Vector3& axis, double radians) {
  return Eigen::AngleAxisd(radians, axis.normalized()).toRotationMatrix();
}

Matrix3 euler_matrix(const Vector3& angles) {
  const Vector3 radians = radians_per_degree * angles;
  return (rotation_about(Vector3::UnitZ(), radians[0]) *
          rotation_about(Vector3::UnitY(), radians[1]) *
          rotation_about(Vector3::UnitZ(), radians[2]))
      .transpose();
}

// Half angles from the quaternion stay exact at a tilt of 0 or 180.
Vector3 euler_angles(const Matrix3& matrix) {
  const Eigen::Quaterniond q(matrix.transpose());
  const double half_sum = std::atan2(q.z(), q.w());
  const double half_difference = std::atan2(-q.x(), q.y());
  const double half_tilt = std::atan2(q.vec().head<2>().norm(), q.coeffs().tail<2>().norm());
  return Vector3(half_sum + half_difference, 2 * half_tilt, half_sum - half_difference) /
         radians_per_degree;
}

}  // namespace asterism
