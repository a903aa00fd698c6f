#include "base/maths/rotation.hpp"

#include <Eigen/Geometry>

namespace asterism {

Matrix3 rotation_about(const Vector3& axis, double radians) {
  return Eigen::AngleAxisd(radians, axis.normalized()).toRotationMatrix();
}

}  // namespace asterism
