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

/// Rays weigh only the voxels within one step of them, so thinner ones would be missed.
void check_steps(projector::VolumeAxes& axes, const projector::ScanVectors& vectors) {
  const auto [width, height] = projector::pixel_at_origin(vectors.geometry);
  for (std::size_t i = 0; i < axes.size(); ++i) {
    const bool is_height = std::cmp_equal(i, vectors.axis_line.direction);
    const double pixel = is_height ? height : width;
    const double least = pixel / (is_height ? 1.5 : 2) - 1e-6;
    if (axes[i].count == 1) axes[i].step = std::max(vectors.whole[i].step, pixel);
    const double step = std::abs(axes[i].step);
    const char* region = std::array{"`x_region`", "`y_region`", "`region`"}.at(i);
    if (step < least) {
      fail_input(
          "the rays are {:.3g} voxels apart along {}, and would miss some; expected at most {}, so "
          "give a larger `beam.voxel_size` or step of {}, or a smaller `scan.bin`",
          pixel / step, "xyz"[i], is_height ? 1.5 : 2, region);
    }
    if (step > 2 * vectors.whole[i].step) {
      fail_input(
          "the step of {} is {}; it is the side of solve's voxels, so for coarser ones give "
          "`scan.bin` or `beam.voxel_size`",
          region, axes[i].step);
    }
  }
}

}  // namespace

Domain::Domain(const projector::ScanVectors& vectors, bool is_sample_in_regions)
    : projections(vectors.geometry), axes(vectors.slices) {
  check_steps(axes, vectors);
  const projector::AxisLine& line = vectors.axis_line;
  const auto height = static_cast<std::size_t>(line.direction);
  std::array<Span, 3> own{};
  double radius = 0;
  for (std::size_t i = 0; i < axes.size(); ++i) {
    own[i] = {0, axes[i].count};
    if (i == height || is_sample_in_regions) continue;
    own[i] = extend(axes[i], ends_of(vectors.whole[i]));
    has_more_across = has_more_across || own[i].count < axes[i].count;
    const double middle = line.point[static_cast<int>(i)];
    radius = std::max({radius, std::abs(axes[i].from - middle), std::abs(axes[i].last() - middle)});
  }
  projector::Footprint footprint;
  vectors.add_footprint(axes, {0, static_cast<int>(projections.views.size())}, footprint);
  rows = footprint.rows.within(projections.rows);
  projections = with_rows(std::move(projections), rows);
  if (!is_sample_in_regions)
    own[height] = extend(axes[height], line.heights_within(projections, radius));
  wanted = {own[0], own[1], own[2]};
}

}  // namespace asterism::solve
