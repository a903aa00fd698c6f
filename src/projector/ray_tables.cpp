#include "projector/ray_tables.hpp"

#include <Eigen/Geometry>

namespace asterism::projector {
namespace {

int level_axis_of(const Vector3& direction) {
  return std::abs(direction.y()) > std::abs(direction.x()) ? 1 : 0;
}

/// From where it meets the first plane across that axis to the next, in array indices.
PixelRay through_planes(const PixelRay& ray, int axis, const Vector3& last_voxel) {
  const Vector3 step = ray.direction / ray.direction[axis];
  const Vector3 origin = ray.origin + last_voxel;
  return {origin - origin[axis] * step, step};
}

}  // namespace

RayTables::RayTables(const VolumeGeometry& its_volume, ProjectionGeometry its_projections)
    : volume(its_volume), projections(std::move(its_projections)) {
  check_geometry(volume, projections);
  for (int view = 0; view < views() && kind != RayKind::general; ++view) {
    kind = std::max(kind, kind_of(view_of(view)));
    if (kind == RayKind::upright) border_ = std::max(border_, taps_of(view_of(view)));
  }
  // A source right beside the volume would need very long borders.
  constexpr int most_taps = 2048;
  if (border_ > most_taps && projections.beam != BeamShape::fan) kind = RayKind::general;
  // Whole cache lines keep the columns aligned.
  border_ = kind == RayKind::general ? 1 : divide_up(border_, 16) * 16;
}

PlacedView RayTables::view_of(int number) const {
  return {projections.beam, projections.views[static_cast<std::size_t>(number)],
          vector_of(volume.centre), vector_of(volume.voxel_size)};
}

Vector3 RayTables::last_voxel() const {
  return Vector3(volume.size[0] - 1, volume.size[1] - 1, volume.size[2] - 1) / 2;
}

RayKind RayTables::kind_of(const PlacedView& view) const {
  const double top = (projections.rows - 1) / 2.0;
  const double side = (projections.columns - 1) / 2.0;
  if (!view.is_upright(projections.columns, volume.size[2] + 1)) return RayKind::general;
  bool is_level = true;
  for (int column = 0; column < projections.columns; ++column) {
    const PixelRay lowest = view.ray(column - side, -top);
    const PixelRay highest = view.ray(column - side, top + 1);
    const int axis = level_axis_of(lowest.direction);
    const double run = std::abs(lowest.direction[axis]);
    if (std::abs(lowest.direction.z()) > run ||
        std::abs(view.ray(column - side, top).direction.z()) > run)
      return RayKind::general;
    if (!is_level) continue;
    const double height = lowest.origin.z() + last_voxel().z();
    const double climb = std::abs(lowest.direction.z()) + std::abs(highest.direction.z());
    is_level = climb * (lowest.origin.norm() + last_voxel().norm() + 1) < negligible * run &&
               std::abs(std::remainder(height, 1)) < negligible &&
               std::abs(highest.origin.z() - lowest.origin.z() - projections.rows) < negligible;
  }
  return is_level ? RayKind::level : RayKind::upright;
}

int RayTables::taps_of(const PlacedView& view) const {
  const double least_depth = view.beam == BeamShape::fan
                                 ? 1
                                 : view.matrix(2, 3) - view.matrix.row(2).head<3>().cwiseAbs().dot(
                                                           last_voxel() + Vector3::Ones());
  // The rows are closest there. A voxel's weight reaches one slice up and one down.
  return static_cast<int>(std::min(2 * std::abs(view.matrix(1, 2)) / least_depth + 2, 1e6));
}

std::vector<ViewLines> RayTables::lines_of(const ViewSeries& views) const {
  std::vector<ViewLines> all;
  for (int i = 0; i < views.count; ++i) {
    const PlacedView view = view_of(views.at(i));
    const double scale = 1 / view.ray(0, 0).direction.norm();
    const auto linear = [&](const auto& of_ray) {
      const Vector3 middle = of_ray(view.ray(0, 0));
      return PixelVector{float3_of(scale * middle),
                         float3_of(scale * (of_ray(view.ray(1, 0)) - middle)),
                         float3_of(scale * (of_ray(view.ray(0, 1)) - middle))};
    };
    all.push_back({view.pixel_map(), linear([](const PixelRay& ray) { return ray.direction; }),
                   linear([](const PixelRay& ray) { return ray.origin.cross(ray.direction); })});
  }
  return all;
}

std::vector<ColumnRays> RayTables::rays_of(const ViewSeries& views) const {
  std::vector<ColumnRays> all;
  if (kind == RayKind::general) return all;
  all.reserve(static_cast<std::size_t>(std::ptrdiff_t{views.count} * projections.columns));
  const double first_row = -(projections.rows - 1) / 2.0;
  const Eigen::Vector2d voxel = vector_of(volume.voxel_size).head<2>();
  for (int i = 0; i < views.count; ++i) {
    const PlacedView view = view_of(views.at(i));
    for (int index = 0; index < projections.columns; ++index) {
      const double column = index - (projections.columns - 1) / 2.0;
      const int axis = level_axis_of(view.ray(column, first_row).direction);
      const PixelRay first = through_planes(view.ray(column, first_row), axis, last_voxel());
      const PixelRay second = through_planes(view.ray(column, first_row + 1), axis, last_voxel());
      const Float3 origin = float3_of(first.origin);
      const Float3 step = float3_of(first.direction);
      ColumnRays& rays = all.emplace_back(ColumnRays{
          axis == 0 ? origin.y : origin.x, axis == 0 ? step.y : step.x, std::round(origin.z), 0, 1,
          0, static_cast<float>(first.direction.head<2>().cwiseProduct(voxel).squaredNorm()),
          axis});
      if (kind == RayKind::level) continue;
      rays.height = origin.z;
      rays.height_step = step.z;
      rays.rise = static_cast<float>(second.origin.z() - first.origin.z());
      rays.rise_step = static_cast<float>(second.direction.z() - first.direction.z());
    }
  }
  return all;
}

Projecting RayTables::arguments_for(const ViewSeries& views, const Span& slab) const {
  const Vector3 edge = last_voxel() + Vector3::Ones();
  const Vector3 lowest(-edge.x(), -edge.y(), slab.first - edge.z());
  const Vector3 highest(edge.x(), edge.y(), slab.end() + 1 - edge.z());
  Footprint footprint;
  for (int i = 0; i < views.count; ++i)
    view_of(views.at(i)).add_box(lowest, highest, projections, footprint);
  // Rays through the very edge have no weight.
  const auto index_of = [&](double row) {
    return static_cast<int>(std::clamp<double>(row, 0, projections.rows));
  };
  const int first_row = index_of(std::floor(footprint.rows.low + negligible) + 1);
  return {
      .nx = volume.size[0],
      .ny = volume.size[1],
      .nz = volume.size[2],
      .voxel = float3_of(vector_of(volume.voxel_size)),
      .first_slice = slab.first,
      .depth = slab.count,
      .views = views.count,
      .columns = projections.columns,
      .rows = projections.rows,
      .first_row = first_row,
      .row_count = std::max(index_of(std::ceil(footprint.rows.high - negligible)) - first_row, 0),
      .border = border_};
}

}  // namespace asterism::projector
