#include "operations/sart/geometry.hpp"

#include "base/fail.hpp"
#include "base/maths/degrees.hpp"
#include "base/numbers_text.hpp"
#include "operations/sart/problem.hpp"
#include "pipeline/arrays.hpp"
#include "scan/axis/axis.hpp"

namespace asterism::sart {
namespace {

Point operator+(Point a, Point b) { return {a.x + b.x, a.y + b.y}; }
Point operator*(double factor, Point a) { return {factor * a.x, factor * a.y}; }
Point operator-(Point a, Point b) { return a + -1 * b; }
double cross(Point a, Point b) { return a.x * b.y - a.y * b.x; }
double length(Point a) { return std::hypot(a.x, a.y); }

Point middle_ray(const ViewVectors& beam, bool is_fan) {
  return is_fan ? beam.detector - beam.source : beam.source;
}

// Empty if the beam is sound.
std::string_view fault_of(const ViewVectors& beam, bool is_fan) {
  constexpr double furthest = 1e15;
  for (const Point& point : {beam.source, beam.detector, beam.step}) {
    if (length(point) > furthest) return "a number is too large";
  }
  const Point ray = middle_ray(beam, is_fan);
  if (length(beam.step) == 0) return "the detector's pixel step, the last two numbers, is zero";
  if (length(ray) == 0)
    return is_fan ? "the source lies on the detector" : "the ray's direction is zero";
  if (std::abs(cross(ray, beam.step)) <= 1e-6 * length(ray) * length(beam.step))
    return "the rays run along the detector";
  return {};
}

std::vector<ViewVectors> read_beams(const SartOptions& options) {
  std::vector<ViewVectors> beams;
  for (const auto& [line, v] : pipeline::read_number_lines(options.vectors, 6)) {
    if (v.size() != 6) {
      fail_input("{}, line {}: found {}; expected 6, with decimal points", options.vectors.name,
                 line, counted(v.size(), "number"));
    }
    beams.push_back({{v[0], v[1]}, {v[2], v[3]}, {v[4], v[5]}});
    if (const std::string_view fault = fault_of(beams.back(), is_fan(options)); !fault.empty())
      fail_input("{}, line {}: the vectors are degenerate: {}", options.vectors.name, line, fault);
  }
  return beams;
}

std::vector<ViewVectors> listed_beams(const SartOptions& options, const scan::Scan& scan) {
  const std::vector<ViewVectors> stored = read_beams(options);
  if (std::ssize(stored) != scan.stored_views()) {
    fail_input("{} has vectors for {}, but {} has {}", options.vectors.name,
               counted(stored.size(), "view"), options.scan.input.name, scan.stored_views());
  }
  std::vector<ViewVectors> beams;
  for (const int view : scan.view_numbers) {
    const auto [source, detector, step] = stored[static_cast<std::size_t>(view)];
    // Binning drops the last columns if they do not fill a bin.
    beams.push_back(
        {source, detector - scan.frame_width() % scan.bin / 2.0 * step, scan.bin * step});
  }
  return beams;
}

std::vector<ViewVectors> circular_beams(const SartOptions& o, const scan::Scan& scan,
                                        double centre) {
  std::vector<ViewVectors> beams;
  for (const double angle : scan.angles) {
    ViewVectors& beam =
        beams.emplace_back(beam_at(angle, scan.bin * o.detector_width.value_or(1),
                                   o.source_origin.value_or(0), o.origin_detector.value_or(0)));
    beam.detector = beam.detector + (scan.width / 2.0 - centre) * beam.step;
  }
  return beams;
}

// Between the rays where they pass the origin, in the beam's unit.
double spacing_of(const ViewVectors& beam, bool is_fan) {
  const double spacing = std::abs(cross(beam.step, beam.source)) / length(beam.source);
  if (!is_fan) return spacing;
  return spacing *
         std::abs(cross(beam.source, beam.step) / cross(middle_ray(beam, true), beam.step));
}

int default_side(double field_of_view, double voxel_size) {
  const double side = std::round(field_of_view / voxel_size);
  if (!(side >= 1 && side <= io::longest_side)) {
    fail_input(
        "the field of view is {:.6g} wide, which is {:.3g} voxels of {}; give `voxel_size` in the "
        "unit of the other lengths, or `size`",
        field_of_view, field_of_view / voxel_size, voxel_size);
  }
  return static_cast<int>(side);
}

// `beam` is in image pixels. Rays also touch the ring of pixels around the image.
void check_source(const ViewVectors& beam, const Grid& grid, std::size_t view, double voxel_size) {
  const Point corner{(grid.columns + 1) / 2.0, (grid.rows + 1) / 2.0};
  const double reach = corner.x * std::abs(beam.step.y) + corner.y * std::abs(beam.step.x);
  if (0.999 * std::abs(cross(beam.source, beam.step)) > reach) return;
  const bool is_inside = std::abs(beam.source.x) <= corner.x && std::abs(beam.source.y) <= corner.y;
  fail_input(
      "in view {} the source, {:.6g} from the axis, lies {} the image of {:.6g} x {:.6g}; check "
      "the distances, `voxel_size` and `size`",
      view, length(beam.source) * voxel_size, is_inside ? "inside" : "level with a corner of",
      grid.columns * voxel_size, grid.rows * voxel_size);
}

Plane plane_of(double first, Point normal, double divisor) {
  return {static_cast<float>(first / divisor), static_cast<float>(normal.y / divisor),
          static_cast<float>(-normal.x / divisor)};
}

}  // namespace

ViewVectors beam_at(double degrees, double detector_width, double source_origin,
                    double origin_detector) {
  const double radians = std::remainder(degrees, 360) * radians_per_degree;
  const Point across{std::cos(radians), std::sin(radians)};
  const Point to_source{across.y, -across.x};
  return {(source_origin > 0 ? source_origin : 1) * to_source, -origin_detector * to_source,
          detector_width * across};
}

// The ray j places from the middle one is the line X × (run + j turn) = moment + j moment_step.
ViewRays view_of(const ViewVectors& beam, const Grid& grid) {
  const Point run = middle_ray(beam, grid.is_fan);
  const Point turn = grid.is_fan ? beam.step : Point{0, 0};
  const double moment = cross(grid.is_fan ? beam.source : beam.detector, run);
  const double moment_step = grid.is_fan ? cross(beam.source, turn) : cross(beam.step, run);

  const double middle = (grid.rays - 1) / 2.0;
  const Point first_run = run - middle * turn;
  const Point origin{(grid.columns - 1) / 2.0, (grid.rows - 1) / 2.0};
  return {
      {first_run.x, turn.x},
      {first_run.y, turn.y},
      {moment - middle * moment_step + cross(origin, first_run), moment_step + cross(origin, turn)},
      plane_of(-moment, run, moment_step),
      plane_of(-moment_step, turn, -moment_step)};
}

double magnification_of(const SartOptions& o) {
  if (!is_fan(o)) return 1;
  if (!has_vectors(o)) return (*o.source_origin + *o.origin_detector) / *o.source_origin;
  const std::vector<ViewVectors> beams = read_beams(o);
  const double ratio = beams.empty() ? 1 : length(beams[0].step) / spacing_of(beams[0], true);
  return std::isfinite(ratio) ? ratio : 1;
}

ScanRays::ScanRays(const SartOptions& options, const scan::Scan& scan,
                   const scan::RotationAxis& its_axis)
    : axis(its_axis),
      roll(scan.roll_of(axis.origin, axis.roll)),
      gains(static_cast<std::size_t>(scan.width), 2) {
  const scan::Place size = scan.detector_size();
  for (const auto& [place, side] : {std::pair(axis.origin.x, size.x), {axis.origin.y, size.y}}) {
    if (!(place >= 0 && place <= side))
      fail_input("`centre` has {:.9g}, off the detector; expected 0 to {}", place, side);
  }
  const double centre = roll.after.x;
  const std::vector<ViewVectors> beams =
      has_vectors(options) ? listed_beams(options, scan) : circular_beams(options, scan, centre);
  const double voxel = voxel_size_of(options);
  const double detector_width = length(beams[0].step) / scan.bin;
  const double spacing = spacing_of(beams[0], is_fan(options));
  voxel_side = voxel / detector_width;
  ray_spacing = spacing / detector_width;
  voxel_size = options.scan.pixel_size ? voxel_side * *options.scan.pixel_size : voxel;

  double seen_rays = scan.width;
  if (axis.half_acquisition) {
    scan::check_whole_turn(scan.angles);
    scan::check_overlap(centre, scan.width);
    gains = scan::overlap_weights(centre, scan.width, 0, scan.width);
    seen_rays = 2 * std::max(centre, scan.width - centre);
  }
  for (float& gain : gains) gain *= static_cast<float>(options.relaxation / 2);

  field_of_view = seen_rays * spacing / voxel;
  const int side = options.size ? 0 : default_side(seen_rays * spacing, voxel);
  const auto [columns, rows] = options.size.value_or(std::array{side, side});
  grid = {columns, rows, scan.width, is_fan(options)};

  const auto in_pixels = [&](Point point) {
    return 1 / voxel * Point{point.x, options.flip_rows ? point.y : -point.y};
  };
  bool is_seen = false;
  for (const ViewVectors& given : beams) {
    const ViewVectors beam{in_pixels(given.source), in_pixels(given.detector),
                           in_pixels(given.step)};
    if (grid.is_fan) check_source(beam, grid, views.size(), voxel);
    const RaySpan rays =
        views.emplace_back(view_of(beam, grid)).rays_through(grid, 0, 0, io::longest_side);
    is_seen = is_seen || rays.first < rays.end;
  }
  if (!is_seen) {
    fail_input("no ray meets the image of {:.6g} x {:.6g}; all lengths must be in one unit",
               columns * voxel, rows * voxel);
  }
}

}  // namespace asterism::sart
