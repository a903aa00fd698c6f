#include "projector/geometry/axis_line.hpp"

#include <Eigen/LU>

namespace asterism::projector {

double mean_column_of(const ProjectionGeometry& geometry, const Vector3& point) {
  double sum = 0;
  for (const ViewGeometry& view : geometry.views)
    sum += PlacedView(geometry.beam, view).landing_of(point).x();
  return sum / static_cast<double>(geometry.views.size());
}

AxisLine::AxisLine(const ProjectionGeometry& geometry, const std::optional<Orbit>& orbit) {
  Vector3 up = Vector3::Zero();
  for (const ViewGeometry& view : geometry.views) up += vector_of(view.row_step);
  (orbit ? orbit->axis : up).cwiseAbs().maxCoeff(&direction);

  // Gauss-Newton steps for the point and its column, which takes the place of its third coordinate.
  Vector3 found = Vector3::Zero();
  double squares = 0;
  for (int step = 0; step < 6; ++step) {
    const double column = mean_column_of(geometry, found);
    Matrix3 normal = 1e-9 * Matrix3::Identity();
    Vector3 pull = Vector3::Zero();
    squares = 0;
    for (const ViewGeometry& given : geometry.views) {
      const PlacedView view(geometry.beam, given);
      const Vector3 landing = view.landing_of(found);
      Vector3 slope =
          (view.matrix.row(0) - landing.x() * view.matrix.row(2)).head<3>() / landing.z();
      slope[direction] = -1;
      normal += slope * slope.transpose();
      pull += slope * (column - landing.x());
      squares += landing.z() > 0 ? std::pow(column - landing.x(), 2) : HUGE_VAL;
    }
    // Views within a narrow range of angles do not say where their axis is.
    if (!(normal.inverse().diagonal().maxCoeff() * normal.diagonal().maxCoeff() < 1e3)) return;
    found += normal.inverse() * pull;
    found[direction] = 0;
  }
  if (std::sqrt(squares / static_cast<double>(geometry.views.size())) < 0.02 * geometry.columns)
    point = found;
}

void AxisLine::add_heights(const PixelRay& ray, double radius, IndexRange& heights) const {
  const auto across = [&](Vector3 vector) {
    vector[direction] = 0;
    return vector;
  };
  // A ray that runs nearly along the axis would give any height.
  const Vector3 step =
      ray.direction / std::max(across(ray.direction).norm(), 0.2 * ray.direction.norm());
  const Vector3 nearest = ray.origin - point - across(ray.origin - point).dot(step) * step;
  const double chord = std::sqrt(std::max(radius * radius - across(nearest).squaredNorm(), 0.0));
  for (const double side : {-chord, chord})
    heights.include(nearest[direction] + side * step[direction]);
}

IndexRange AxisLine::heights_of_middles(const ProjectionGeometry& geometry) const {
  IndexRange heights;
  for (const ViewGeometry& view : geometry.views)
    add_heights(PlacedView(geometry.beam, view).ray(0, 0), 0, heights);
  return heights;
}

IndexRange AxisLine::heights_within(const ProjectionGeometry& geometry, double radius) const {
  IndexRange heights;
  for (const ViewGeometry& given : geometry.views) {
    const PlacedView view(geometry.beam, given);
    for (const double row : {-0.5, 0.5}) {
      for (const double column : {-0.5, 0.0, 0.5})
        add_heights(view.ray(column * (geometry.columns - 1), row * (geometry.rows - 1)), radius,
                    heights);
    }
  }
  return heights;
}

}  // namespace asterism::projector
