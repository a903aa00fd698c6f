#include "projector/geometry/vectors.hpp"

#include <fmt/ranges.h>

#include <Eigen/Geometry>

#include "base/checks.hpp"
#include "base/files/checksum.hpp"
#include "base/maths/degrees.hpp"
#include "base/maths/quantile.hpp"
#include "io/stacks/frames.hpp"

namespace asterism::projector {
namespace {

Vector3 corner_of(const Vector3& first, const Vector3& opposite, unsigned number) {
  return {(number & 1U) != 0 ? opposite.x() : first.x(),
          (number & 2U) != 0 ? opposite.y() : first.y(),
          (number & 4U) != 0 ? opposite.z() : first.z()};
}

void check_sizes(const VolumeGeometry& volume, const ProjectionGeometry& projections) {
  check_range("the number of views", static_cast<double>(projections.views.size()), 1,
              io::most_frames);
  for (const int side : {projections.columns, projections.rows})
    check_range("a side of the detector", side, 1, io::longest_side);
  check_range("the number of a view's pixels", 1.0 * projections.columns * projections.rows, 1,
              io::most_pixels);
  for (const int side : volume.size) check_range("a side of the volume", side, 1, io::longest_side);
  for (const double side : volume.voxel_size)
    check_range("a side of a voxel", std::abs(side), 1e-12, 1e12);
  for (const double place : volume.centre) check_range("the volume's centre", place, -1e15, 1e15);
}

/// `view` and `corner` are in voxels.
void check_source(const PlacedView& view, std::size_t number, const Vector3& corner,
                  const VolumeGeometry& volume, const ViewGeometry& given) {
  const double middle = view.landing_of(Vector3::Zero()).z();
  if (0.999 * middle > view.matrix.row(2).head<3>().cwiseAbs().dot(corner)) return;
  Vector3 source = view.source;
  if (view.beam == BeamShape::fan) source.z() = 0;
  const bool is_inside = (source.cwiseAbs().array() <= corner.array()).all();
  const Vector3 sides = vector_of(volume.voxel_size).cwiseAbs().cwiseProduct(2 * corner) -
                        vector_of(volume.voxel_size).cwiseAbs();
  fail_input(
      "in view {} the source at ({:.6g}) lies {} the volume of {:.6g}; all of the volume must be "
      "on "
      "the detector's side of it, so check the distances and the size of the voxels",
      number, fmt::join(given.source, ", "), is_inside ? "inside" : "beside or beyond",
      fmt::join(coordinates_of(sides), " x "));
}

}  // namespace

PlacedView::PlacedView(BeamShape its_beam, const ViewGeometry& view, const Vector3& origin,
                       const Vector3& unit)
    : beam(its_beam),
      source(vector_of(view.source)),
      detector((vector_of(view.detector) - origin).cwiseQuotient(unit)),
      column_step(vector_of(view.column_step).cwiseQuotient(unit)),
      row_step(vector_of(view.row_step).cwiseQuotient(unit)) {
  const bool is_parallel = beam == BeamShape::parallel;
  source = is_parallel ? source.cwiseQuotient(unit).normalized()
                       : Vector3((source - origin).cwiseQuotient(unit));
  Matrix3 basis;
  basis << column_step, row_step, ray(0, 0).direction;
  const Matrix3 inverse = basis.inverse();
  matrix << inverse, -inverse * (is_parallel ? detector : source);
  if (is_parallel) matrix.row(2) << 0, 0, 0, 1;
}

PixelRay PlacedView::ray(double column, double row) const {
  const Vector3 pixel = detector + column * column_step + row * row_step;
  if (beam == BeamShape::parallel) return {pixel, source};
  const Vector3 origin = source + (beam == BeamShape::fan ? row : 0) * row_step;
  return {origin, pixel - origin};
}

Vector3 PlacedView::landing_of(const Vector3& point) const {
  const Vector3 place = matrix * point.homogeneous();
  return {place.x() / place.z(), place.y() / (beam == BeamShape::fan ? 1 : place.z()), place.z()};
}

PixelMap PlacedView::pixel_map() const {
  const auto form = [&](int row) {
    const Eigen::RowVector4f terms = matrix.row(row).cast<float>();
    return LinearForm{terms[0], terms[1], terms[2], terms[3]};
  };
  return {form(0), form(1), form(2)};
}

bool PlacedView::is_upright(int columns, double height) const {
  const double lean = std::abs(matrix(0, 2)) + (columns + 1) / 2.0 * std::abs(matrix(2, 2));
  return beam == BeamShape::fan || lean * height <= negligible * landing_of(Vector3::Zero()).z();
}

void PlacedView::add_box(const Vector3& corner, const Vector3& opposite,
                         const ProjectionGeometry& geometry, Footprint& footprint) const {
  for (unsigned number = 0; number < 8; ++number) {
    const Vector3 landing = landing_of(corner_of(corner, opposite, number));
    footprint.columns.include(landing.x() + (geometry.columns - 1) / 2.0);
    footprint.rows.include(landing.y() + (geometry.rows - 1) / 2.0);
  }
}

std::string_view fault_of(BeamShape beam, const ViewGeometry& view) {
  for (const Coordinates& numbers : {view.source, view.detector, view.column_step, view.row_step}) {
    if (!(vector_of(numbers).norm() < 1e15)) return "a number is too large, or not finite";
  }
  const Vector3 u = vector_of(view.column_step);
  const Vector3 v = vector_of(view.row_step);
  const Vector3 source = vector_of(view.source);
  const Vector3 ray = beam == BeamShape::parallel ? source : vector_of(view.detector) - source;
  if (std::min(u.norm(), v.norm()) < 1e-15) return "a step of the detector's pixels is zero";
  if (u.cross(v).norm() <= 1e-6 * u.norm() * v.norm())
    return "the detector's two steps are parallel";
  if (ray.norm() < 1e-15)
    return beam == BeamShape::parallel ? "the rays' direction is zero"
                                       : "the source lies on the detector";
  if (std::abs(u.cross(v).normalized().dot(ray)) <= 1e-6 * ray.norm())
    return "the rays run along the detector";
  const bool is_level = std::abs(ray.normalized().z()) + std::abs(u.normalized().z()) +
                            v.normalized().head<2>().norm() <
                        1e-9;
  return beam == BeamShape::fan && !is_level ? "a fan must be level, with its rows along z" : "";
}

void check_geometry(const VolumeGeometry& volume, const ProjectionGeometry& projections) {
  check_sizes(volume, projections);
  // Rays also touch the layer of voxels around the volume.
  const Vector3 corner = Vector3(volume.size[0] + 1, volume.size[1] + 1, volume.size[2] + 1) / 2;
  bool is_seen = false;
  for (std::size_t number = 0; const ViewGeometry& given : projections.views) {
    if (const std::string_view fault = fault_of(projections.beam, given); !fault.empty())
      fail_input("view {} cannot be: {}", number, fault);
    const PlacedView view(projections.beam, given, vector_of(volume.centre),
                          vector_of(volume.voxel_size));
    check_source(view, number++, corner, volume, given);
    for (const Vector3& step : {view.column_step, view.row_step}) {
      const double width = step.norm() * view.landing_of(Vector3::Zero()).z();
      if (width > 1e-3 && width < 1e3) continue;
      fail_input(
          "a pixel is {:.3g} voxels wide; expected 0.001 to 1000, with all lengths in one unit",
          width);
    }
    Footprint footprint;
    view.add_box(-corner, corner, projections, footprint);
    is_seen = is_seen || (footprint.columns.meets(projections.columns) &&
                          footprint.rows.meets(projections.rows));
  }
  refuse_if(!is_seen, "no ray meets the volume; all lengths must be in one unit");
}

std::array<double, 2> pixel_at_origin(const ProjectionGeometry& geometry) {
  std::vector<double> widths;
  std::vector<double> heights;
  for (const ViewGeometry& given : geometry.views) {
    const PlacedView view(geometry.beam, given);
    const double depth = view.landing_of(Vector3::Zero()).z();
    const auto across = [&](const Vector3& step) {
      return view.beam == BeamShape::parallel ? step.cross(view.source).norm() : step.norm();
    };
    widths.push_back(depth * across(view.column_step));
    heights.push_back((view.beam == BeamShape::fan ? 1 : depth) * across(view.row_step));
  }
  const double width = quantile(widths, 0.5);
  refuse_if(!(width > 0), "the origin does not lie on the detector's side of the source");
  return {width, quantile(heights, 0.5)};
}

double slice_spacing(const ProjectionGeometry& geometry, double voxel_width, bool is_given) {
  const auto [width, height] = pixel_at_origin(geometry);
  const bool has_cubes =
      geometry.beam != BeamShape::fan && (is_given || std::abs(height / width - 1) < 0.01);
  return has_cubes ? voxel_width : height;
}

std::uint32_t checksum_of(const ProjectionGeometry& geometry) {
  // Machines differ in the last bits of a sine.
  std::vector<float> numbers;
  for (const ViewGeometry& view : geometry.views) {
    for (const Coordinates& vector : {view.source, view.detector, view.column_step, view.row_step})
      numbers.insert(numbers.end(), vector.begin(), vector.end());
  }
  return checksum(std::as_bytes(std::span(numbers)));
}

ProjectionGeometry in_units_of(double unit, ProjectionGeometry geometry) {
  for (ViewGeometry& view : geometry.views) {
    for (Coordinates* numbers : {&view.source, &view.detector, &view.column_step, &view.row_step})
      *numbers = coordinates_of(vector_of(*numbers) / unit);
  }
  return geometry;
}

}  // namespace asterism::projector

namespace asterism {

ProjectionGeometry geometry_of(const CircularScan& scan) {
  using projector::coordinates_of;
  const bool is_parallel = scan.beam == BeamShape::parallel;
  if (!is_parallel && !(scan.source_origin > 0 && scan.source_origin + scan.origin_detector > 0)) {
    fail_input(
        "`source_origin` is {} and `origin_detector` {}; expected the axis and the detector on one "
        "side of the source",
        scan.source_origin, scan.origin_detector);
  }
  const SinCos tilt = sin_cos_of(scan.lamino_angle);
  const SinCos roll = sin_cos_of(scan.roll_angle);
  ProjectionGeometry geometry{scan.beam, scan.columns, scan.rows, {}};
  for (const double angle : scan.angles) {
    const auto [cosine, sine] = sin_cos_of(angle);
    const Vector3 across(cosine, sine, 0);
    const Vector3 up(sine * tilt.cosine, -cosine * tilt.cosine, tilt.sine);
    const Vector3 to_source = across.cross(up);
    const Vector3 u = scan.detector_width * (roll.cosine * across - roll.sine * up);
    const Vector3 v = scan.detector_height * (roll.sine * across + roll.cosine * up);
    const Vector3 lift(0, 0, scan.pitch * angle / 360);
    const Vector3 rise = (scan.rows / 2.0 - scan.centre_y) * v;
    Vector3 source = to_source;
    Vector3 detector = lift + (scan.columns / 2.0 - scan.centre_x) * u + rise;
    if (!is_parallel) {
      source = scan.source_origin * to_source + scan.source_offset * across;
      detector -= scan.origin_detector / scan.source_origin * source;
      source += scan.beam == BeamShape::fan ? Vector3(lift + rise) : lift;
    }
    geometry.views.push_back(
        {coordinates_of(source), coordinates_of(detector), coordinates_of(u), coordinates_of(v)});
  }
  return geometry;
}

}  // namespace asterism
