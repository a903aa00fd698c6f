#include "operations/solve/domain.hpp"

#include "base/fail.hpp"

namespace asterism::solve {
namespace {

using projector::coordinates_of;
using projector::vector_of;

/// Adds whole steps until the axis spans these places. Returns where its own values then are.
Span extend(GridAxis& axis, const IndexRange& places) {
  const auto [least, most] =
      std::minmax({(places.low - axis.from) / axis.step, (places.high - axis.from) / axis.step});
  const double before = std::max(std::ceil(-least - 1e-3), 0.0);
  const double count = before + std::max(std::ceil(most - 1e-3) + 1, 1.0 * axis.count);
  if (count > io::longest_side) {
    fail_input(
        "the field of view is {:.3g} steps of the regions long, and solve needs all of it; "
        "expected at most {}",
        count, io::longest_side);
  }
  const Span own{static_cast<int>(before), axis.count};
  axis = {axis.from - before * axis.step, axis.step, static_cast<int>(count)};
  return own;
}

IndexRange ends_of(const GridAxis& axis) { return {axis.from, axis.last()}; }

ProjectionGeometry with_rows(ProjectionGeometry geometry, const Span& rows) {
  const double shift = rows.first + (rows.count - geometry.rows) / 2.0;
  geometry.rows = rows.count;
  for (ViewGeometry& view : geometry.views) {
    const Vector3 step = shift * vector_of(view.row_step);
    view.detector = coordinates_of(vector_of(view.detector) + step);
    if (geometry.beam == BeamShape::fan)
      view.source = coordinates_of(vector_of(view.source) + step);
  }
  return geometry;
}

/// The heights of the rays within this distance of the z axis.
IndexRange heights_within(const ProjectionGeometry& geometry, double radius) {
  IndexRange heights;
  for (const ViewGeometry& given : geometry.views) {
    const projector::PlacedView view(geometry.beam, given);
    for (const double row : {-0.5, 0.5}) {
      for (const double column : {-0.5, 0.0, 0.5}) {
        const auto [origin, direction] =
            view.ray(column * (geometry.columns - 1), row * (geometry.rows - 1));
        const double run = direction.head<2>().norm();
        const Vector3 step = direction / run;
        const Vector3 nearest = origin - origin.head<2>().dot(step.head<2>()) * step;
        const double chord =
            std::sqrt(std::max(radius * radius - nearest.head<2>().squaredNorm(), 0.0));
        for (const double side : {-chord, chord}) heights.include(nearest.z() + side * step.z());
      }
    }
  }
  return heights;
}

/// Whether the rays leave through the top and the bottom, as in laminography.
bool is_steep(const ProjectionGeometry& geometry) {
  constexpr double sine_of_20_degrees = 0.342;
  return std::ranges::any_of(geometry.views, [&](const ViewGeometry& view) {
    return std::abs(
               projector::PlacedView(geometry.beam, view).ray(0, 0).direction.normalized().z()) >
           sine_of_20_degrees;
  });
}

}  // namespace

Domain::Domain(const projector::ScanVectors& vectors)
    : rows{0, vectors.geometry.rows}, projections(vectors.geometry), axes(vectors.slices) {
  for (std::size_t i = 0; i < axes.size(); ++i) {
    if (axes[i].count == 1) axes[i].step = vectors.whole[i].step;
    if (std::abs(axes[i].step) <= 2 * vectors.whole[i].step) continue;
    fail_input(
        "the step of {} is {}; it is the side of solve's voxels, so for coarser ones give "
        "`scan.bin` or `beam.voxel_size`",
        std::array{"`x_region`", "`y_region`", "`region`"}.at(i), axes[i].step);
  }
  wanted.x = extend(axes[0], ends_of(vectors.whole[0]));
  wanted.y = extend(axes[1], ends_of(vectors.whole[1]));
  if (is_steep(projections)) {
    wanted.z = extend(axes[2], ends_of(vectors.whole[2]));
    return;
  }
  projector::Footprint footprint;
  vectors.add_footprint(axes, {0, static_cast<int>(projections.views.size())}, footprint);
  rows = footprint.rows.within(projections.rows);
  projections = with_rows(std::move(projections), rows);
  double radius = 0;
  for (const GridAxis& axis : {axes[0], axes[1]})
    radius = std::max({radius, std::abs(axis.from), std::abs(axis.last())});
  wanted.z = extend(axes[2], heights_within(projections, radius));
}

}  // namespace asterism::solve
