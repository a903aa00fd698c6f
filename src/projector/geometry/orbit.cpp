#include "projector/geometry/orbit.hpp"

#include <Eigen/Eigenvalues>
#include <Eigen/Geometry>

#include "base/maths/degrees.hpp"

namespace asterism::projector {
namespace {

Vector3 point_of(const ProjectionGeometry& geometry, const ViewGeometry& view) {
  const Vector3 source = vector_of(view.source);
  return geometry.beam == BeamShape::parallel ? source.normalized() : source;
}

double tilt_of(const ProjectionGeometry& geometry, const Vector3& axis) {
  if (geometry.beam == BeamShape::fan) return 0;
  // A cone whose detector is parallel to the axis is upright, however far the origin is from its
  // plane.
  const ViewGeometry& view = geometry.views.front();
  const Vector3 beam = geometry.beam == BeamShape::parallel
                           ? vector_of(view.source)
                           : vector_of(view.column_step).cross(vector_of(view.row_step));
  return std::asin(std::clamp(beam.normalized().dot(axis), -1.0, 1.0)) / radians_per_degree;
}

}  // namespace

Orbit Orbit::about_z(const ProjectionGeometry& geometry, std::vector<double> its_angles) {
  return {Vector3::UnitZ(),
          {0, 0, point_of(geometry, geometry.views.front()).z()},
          std::move(its_angles),
          tilt_of(geometry, Vector3::UnitZ())};
}

std::optional<Orbit> Orbit::fitted(const ProjectionGeometry& geometry) {
  const auto count = static_cast<double>(geometry.views.size());
  Vector3 mean = Vector3::Zero();
  for (const ViewGeometry& view : geometry.views) mean += point_of(geometry, view) / count;
  Matrix3 spread = Matrix3::Zero();
  Vector3 skew = Vector3::Zero();
  for (const ViewGeometry& view : geometry.views) {
    const Vector3 point = point_of(geometry, view) - mean;
    spread += point * point.transpose();
    skew += point * point.squaredNorm() / 2;
  }
  // The eigenvalues rise, and the circle's plane has the two larger ones.
  const Eigen::SelfAdjointEigenSolver<Matrix3> principal(spread);
  if (!(principal.eigenvalues()[1] > 1e-9 * principal.eigenvalues()[2])) return std::nullopt;
  Orbit orbit{principal.eigenvectors().col(0), mean, {}};
  for (const int i : {1, 2}) {
    const Vector3 along = principal.eigenvectors().col(i);
    orbit.centre += along * along.dot(skew) / principal.eigenvalues()[i];
  }
  orbit.tilt = tilt_of(geometry, orbit.axis);

  const Vector3 first = point_of(geometry, geometry.views.front()) - orbit.centre;
  for (const ViewGeometry& view : geometry.views) {
    const Vector3 point = point_of(geometry, view) - orbit.centre;
    const double stray = std::hypot(point.dot(orbit.axis), point.norm() - first.norm());
    // Calibrated vectors stray a little.
    if (stray > 0.01 * first.norm()) return std::nullopt;
    orbit.angles.push_back(std::atan2(first.cross(point).dot(orbit.axis), first.dot(point)) /
                           radians_per_degree);
  }
  return orbit;
}

}  // namespace asterism::projector
