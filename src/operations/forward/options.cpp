#include "operations/forward/problem.hpp"

#include "io/stacks/frames.hpp"
#include "projector/geometry/options.hpp"
#include "scan/options.hpp"
#include "scan/views.hpp"

namespace asterism {
namespace forward {
namespace {

void check_options(const ForwardOptions& o) {
  check_ranges_of(o);
  projector::check_options(o.beam);
  scan::check_tilt("`lamino_angle`", o.lamino_angle);
  const ViewAngles& given = o.scan;
  refuse_if(given.overall_angle == 0,
            "`scan.overall_angle` is 0; expected the range of the views in degrees");
  refuse_if(
      !given.angles.empty() && (given.overall_angle || given.views),
      "`scan.angles` gives all the angles, so leave out `scan.overall_angle` and `scan.views`");
  refuse_if(given.angle_unit && given.angles.empty() && !given.overall_angle,
            "`scan.angle_unit` needs `scan.angles` or `scan.overall_angle`");
  const auto refuse = std::bind_front(projector::refuse_option, std::cref(o.beam));
  refuse(o.beam.geometry == ScanGeometry::fanflat && o.lamino_angle != 90, "`lamino_angle`");
  refuse(o.beam.geometry == ScanGeometry::fanflat && o.roll_angle != 0, "`roll_angle`");
  if (!projector::has_vectors(o.beam)) return;
  refuse(o.centre_x || o.centre_y, "`centre_x`");
  refuse(o.lamino_angle != 90, "`lamino_angle`");
  refuse(o.roll_angle != 0, "`roll_angle`");
  refuse(!given.angles.empty(), "`scan.angles`");
  refuse(given.overall_angle.has_value(), "`scan.overall_angle`");
  refuse(given.views.has_value(), "`scan.views`");
}

std::vector<double> angles_of(const ForwardOptions& o, int columns, const RunOptions& run) {
  ScanOptions given{.angles = o.scan.angles,
                    .overall_angle = o.scan.overall_angle,
                    .angle_unit = o.scan.angle_unit};
  if (given.angles.empty() && !given.overall_angle)
    given.overall_angle = projector::is_parallel(o.beam) && o.lamino_angle == 90 ? 180 : 360;
  std::vector<double> angles = scan::angles_of(given, o.scan.views.value_or(columns), run);
  if (angles.empty()) fail_input("{} has no angles", given.angles.name);
  return angles;
}

}  // namespace

PlannedViews::PlannedViews(const ForwardOptions& o, const std::array<int, 3>& size,
                           const RunOptions& run) {
  check_options(o);
  const auto [columns, rows] = o.detector.value_or(std::array{std::max(size[0], size[1]), size[2]});
  if (projector::has_vectors(o.beam)) {
    projections = {projector::shape_of(o.beam), columns, rows, projector::read_vectors(o.beam)};
  } else {
    angles = angles_of(o, std::clamp(columns, 1, io::longest_side), run);
    CircularScan circle = projector::circular_scan_of(o.beam, columns, rows, angles);
    if (o.beam.reverses_rotation) {
      for (double& angle : circle.angles) angle = -angle;
    }
    circle.centre_x = o.centre_x.value_or(circle.centre_x);
    circle.centre_y = o.centre_y.value_or(circle.centre_y);
    circle.lamino_angle = o.lamino_angle;
    circle.roll_angle = o.roll_angle;
    projections = geometry_of(circle);
  }
  const double side =
      o.beam.voxel_size ? *o.beam.voxel_size : projector::pixel_at_origin(projections)[0];
  volume = {
      size,
      {side, side, projector::slice_spacing(projections, side, o.beam.voxel_size.has_value())}};
}

}  // namespace forward

std::pair<VolumeGeometry, ProjectionGeometry> geometry_of(const ForwardOptions& options,
                                                          const std::array<int, 3>& size,
                                                          const RunOptions& run) {
  forward::PlannedViews views(options, size, run);
  return {views.volume, std::move(views.projections)};
}

OptionTable options_of(ForwardOptions& o) {
  constexpr ValueRange place{-scan::furthest_place, scan::furthest_place};
  TableBuilder table;
  table.heading("Files");
  table.add("input", "-i,--input", &o.input,
            "The slices: TIFF, HDF5 or MRC, a folder, or a quoted pattern");
  table.add("output", "-o,--output", &o.output,
            "The line integrals: .tif, .h5, .mrc, or view-%05d.tif for a file each");

  table.heading("Views (lengths in detector pixels, angles in degrees)");
  table.add("detector", "--detector", &o.detector, "Its pixels",
            {.range = {{1, io::longest_side}},
             .otherwise = "the longer side of a slice, and the number of slices",
             .form = "COLUMNS,ROWS"});
  table.add("scan.views", "--views", &o.scan.views, "How many views, in even steps",
            {.range = {{1, io::most_frames}}, .otherwise = "as many as columns"});
  table.add("scan.overall_angle", "--overall-angle", &o.scan.overall_angle,
            "Their range; negative reverses",
            {.unit = "degrees",
             .range = {{-1e6, 1e6}},
             .otherwise = "180 for parallel tomography, and otherwise 360"});
  table.add("scan.angles", "--angles", &o.scan.angles,
            "Or a text or .npy file, file.txt::COLUMN, or file.h5::/path");
  table.add("scan.angle_unit", "--angle-unit", choice(o.scan.angle_unit, {"degrees", "radians"}),
            "The unit of the angles", {.otherwise = "the file's own, or degrees"});
  table.add("centre_x", "--center", &o.centre_x,
            "Where the middle of the volume lands; pixel i covers i to i + 1",
            {.range = place, .otherwise = "the middle", .form = "X[,Y]"});
  table.add("centre_y", "--center", &o.centre_y, "", {.range = place});
  table.add("lamino_angle", "--lamino-angle", &o.lamino_angle,
            "Between the axis and the beam; 90 is tomography", {.unit = "degrees"});
  table.add("roll_angle", "--roll-angle", &o.roll_angle, "Of the axis about the beam",
            {.unit = "degrees", .range = {{-180, 180}}});
  table.nest("beam", options_of(o.beam));
  return table.rows();
}

}  // namespace asterism
