#include "simulate/spheres.hpp"

#include <Eigen/Geometry>

#include "base/checks.hpp"
#include "projector/geometry/vectors.hpp"

namespace asterism::scan {

SpherePhantom::SpherePhantom(const ScanSimulation& s) : width_(s.width) {
  const bool is_parallel = s.beam == BeamShape::parallel;
  refuse_if(is_parallel && (s.source_origin || s.origin_detector),
            "a parallel `beam` has no `source_origin` and no `origin_detector`");
  refuse_if(!is_parallel && !(s.source_origin && s.origin_detector),
            "this `beam` needs `source_origin` and `origin_detector`");
  refuse_if(s.beam == BeamShape::fan && (s.lamino_angle != 90 || s.roll_angle != 0),
            "a stack of fans has no `lamino_angle` and no `roll_angle`");
  const double overall = s.overall_angle.value_or(is_parallel && s.lamino_angle == 90 ? 180 : 360);
  for (int view = 0; view < s.views; ++view) angles.push_back(overall * view / s.views);
  geometry_ = geometry_of(CircularScan{.beam = s.beam,
                                       .columns = s.width,
                                       .rows = s.height,
                                       .angles = angles,
                                       .detector_width = s.detector_width,
                                       .source_origin = s.source_origin.value_or(0),
                                       .origin_detector = s.origin_detector.value_or(0),
                                       .centre_x = s.centre_x.value_or(s.width / 2.0),
                                       .lamino_angle = s.lamino_angle,
                                       .roll_angle = s.roll_angle});
  voxel_size = is_parallel ? s.detector_width : projector::pixel_at_origin(geometry_)[0];
  if (!is_parallel)
    projector::check_geometry({{s.width, s.width, s.height}, {voxel_size, voxel_size, voxel_size}},
                              geometry_);
  geometry_ = projector::in_units_of(voxel_size, std::move(geometry_));

  // A body, with a spiral of denser and lighter spheres that spares its axis.
  const double width = s.width;
  spheres_ = {{{0, 0, 0}, 0.42 * width, 1 / width}};
  for (int i = 0; i < 12; ++i) {
    const double distance = (0.12 + 0.016 * i) * width;
    spheres_.push_back({{distance * std::cos(2.4 * i), distance * std::sin(2.4 * i),
                         0.3 * std::min(1.0 * s.height, width / 2) * std::sin(1.7 * i)},
                        (0.02 + 0.01 * (i % 4)) * width,
                        (i % 3 == 0 ? -0.8 : 1 + i % 3) / width});
  }
}

std::vector<float> SpherePhantom::line_integrals(std::size_t view) const {
  const projector::PlacedView placed(geometry_.beam, geometry_.views[view]);
  std::vector<float> sums(static_cast<std::size_t>(std::ptrdiff_t{width_} * geometry_.rows));
  for (const Sphere& sphere : spheres_) {
    const Vector3 centre = projector::vector_of(sphere.centre);
    projector::Footprint shadow;
    placed.add_box(centre.array() - sphere.radius, centre.array() + sphere.radius, geometry_,
                   shadow);
    const Span columns = shadow.columns.within(width_);
    const Span rows = shadow.rows.within(geometry_.rows);
    for (int row = rows.first; row < rows.end(); ++row) {
      // The direction and the moment of a row's rays are linear in their column.
      const auto ray_at = [&](int column) {
        const auto [origin, direction] =
            placed.ray(column - (width_ - 1) / 2.0, row - (geometry_.rows - 1) / 2.0);
        return std::array<Vector3, 2>{direction, (centre - origin).cross(direction)};
      };
      const std::array<Vector3, 2> first = ray_at(0);
      const std::array<Vector3, 2> steps = {ray_at(1)[0] - first[0], ray_at(1)[1] - first[1]};
      float* line = sums.data() + std::ptrdiff_t{row} * width_;
      for (int x = columns.first; x < columns.end(); ++x) {
        const double room =
            sphere.radius * sphere.radius -
            (first[1] + x * steps[1]).squaredNorm() / (first[0] + x * steps[0]).squaredNorm();
        line[x] += static_cast<float>(2 * sphere.attenuation) *
                   std::sqrt(std::max(static_cast<float>(room), 0.0F));
      }
    }
  }
  return sums;
}

std::vector<float> SpherePhantom::slice(double z) const {
  std::vector<float> values;
  for (int j = 0; j < width_; ++j) {
    for (int i = 0; i < width_; ++i) {
      const Vector3 place(i - (width_ - 1) / 2.0, j - (width_ - 1) / 2.0, z);
      double sum = 0;
      for (const Sphere& p : spheres_)
        sum +=
            p.attenuation *
            std::clamp(p.radius + 0.5 - (place - projector::vector_of(p.centre)).norm(), 0.0, 1.0);
      values.push_back(static_cast<float>(sum / voxel_size));
    }
  }
  return values;
}

}  // namespace asterism::scan
