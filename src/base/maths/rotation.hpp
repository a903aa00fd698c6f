#pragma once

#include <Eigen/Core>

namespace asterism {

using Vector3 = Eigen::Vector3d;
using Matrix3 = Eigen::Matrix3d;

/// Anticlockwise, seen from the tip of `axis`.
Matrix3 rotation_about(const Vector3& axis, double radians);

}  // namespace asterism
