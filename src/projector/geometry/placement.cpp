#include "projector/geometry/placement.hpp"

#include "base/checks.hpp"
#include "base/log.hpp"
#include "io/core/text.hpp"
#include "projector/geometry/nikon.hpp"
#include "projector/geometry/options.hpp"
#include "projector/geometry/vectors.hpp"
#include "scan/options.hpp"
#include "scan/stated_geometry.hpp"

namespace asterism::projector {
namespace {

void check_with_vectors(const ScanOptions& scan, const ScanPlacement& o) {
  const auto refuse = std::bind_front(refuse_option, std::cref(o.beam));
  refuse(o.centre_x || o.centre_y, "`centre_x`");
  refuse(o.projection_offset != std::array{0, 0}, "`projection_offset`");
  refuse(o.lamino_angle != 90, "`lamino_angle`");
  refuse(o.roll_angle != 0 || o.find_roll, "`roll_angle`");
  refuse(!scan.angles.empty(), "`scan.angles`");
  refuse(scan.overall_angle.has_value(), "`scan.overall_angle`");
  refuse(scan.angle_unit.has_value(), "`scan.angle_unit`");
}

/// The axis runs along the rows, so that it is the row of the origin which is searched for.
bool is_sideways(const ScanPlacement& o) { return std::lround(o.roll_angle / 90) % 2 != 0; }

bool has_square_pixels(const BeamOptions& beam) {
  const double width = beam.detector_width.value_or(1);
  return std::abs(beam.detector_height.value_or(width) / width - 1) <= 0.01;
}

void adopt_stated_geometry(const Input& input, ScanPlacement& o, const RunOptions& run) {
  BeamOptions& beam = o.beam;
  if (has_vectors(beam)) return;
  const scan::StatedGeometry stated(input);
  const bool is_open = !beam.geometry;
  const bool is_overruled = beam.geometry == ScanGeometry::parallel;
  if (is_open && stated.geometry == ScanGeometry::cone_vec) {
    fail_input("{} was made with `beam.geometry` cone_vec; give that, and the same `beam.vectors`",
               input.name);
  }
  if (!is_overruled &&
      stated.fill_in(beam.source_origin, beam.origin_detector, beam.detector_width, run)) {
    if (is_open) beam.geometry = stated.geometry;
    const double width = beam.detector_width.value();
    if (!beam.detector_height && stated.pixel_height)
      beam.detector_height = *stated.pixel_height * width;
    if (!beam.source_offset && stated.source_offset)
      beam.source_offset = *stated.source_offset * width;
  }
  if (!o.centre_y && stated.centre_y && !is_sideways(o))
    o.centre_y = *stated.centre_y + o.projection_offset[1];
  if (o.has_lamino_angle || stated.lamino_angle == 90) return;
  o.lamino_angle = stated.lamino_angle;
  log(run, LogLevel::info, "{} states a lamino angle of {} degrees", input.name, o.lamino_angle);
}

}  // namespace

void ScanPlacement::adopt(const scan::RotationAxis& axis) {
  centre_x = axis.origin.x + projection_offset[0];
  centre_y = axis.origin.y + projection_offset[1];
  roll_angle = axis.roll;
  half_acquisition = axis.half_acquisition;
}

void resolve_options(ScanOptions& scan, ScanPlacement& o, const RunOptions& run) {
  refuse_if(o.find_roll && o.roll_angle != 0, "`roll_angle` is both given and to be found");
  if (o.x_region) scan::axis_of("`x_region`", *o.x_region);
  if (o.y_region) scan::axis_of("`y_region`", *o.y_region);
  if (o.region) scan::axis_of("`region`", *o.region);
  if (!scan.input.array && io::extension_of(scan.input.name) == "xtekct") {
    adopt_nikon_settings(scan, o, run);
  } else {
    adopt_stated_geometry(scan.input, o, run);
  }
  check_options(o.beam);
  scan::check_tilt("`lamino_angle`", o.lamino_angle);
  refuse_option(o.beam, o.beam.geometry == ScanGeometry::fanflat && o.lamino_angle != 90,
                "`lamino_angle`");
  if (has_vectors(o.beam)) check_with_vectors(scan, o);
  refuse_if(!has_square_pixels(o.beam) && (o.find_roll || std::remainder(o.roll_angle, 90) != 0),
            "a `roll_angle` other than a right angle needs square pixels; solve takes any others "
            "as the views' vectors");
  if (o.beam.geometry == ScanGeometry::cone && !o.centre_y && !is_sideways(o)) {
    log(run, LogLevel::info,
        "the middle row is taken to be level with the source; that row is not searched for, so "
        "give `centre_x, centre_y` if it is another");
  }
  if (has_vectors(o.beam)) o.listed_views = read_vectors(o.beam);
}

scan::Acquisition acquisition_of(const ScanPlacement& o) {
  const auto [left, top] = o.projection_offset;
  scan::Acquisition acquisition{
      .beam = o.lamino_angle != 90 ? scan::Beam::tilted : scan::Beam::parallel,
      .insists_on_parallel = o.beam.geometry == ScanGeometry::parallel,
      .offset = o.projection_offset,
      .roll = o.roll_angle,
      .is_upside_down = o.is_upside_down,
      .find_roll = o.find_roll,
      .corrects_roll = !o.has_roll_angle && has_square_pixels(o.beam),
      .half_acquisition = o.half_acquisition,
      .detects_half_acquisition = o.detects_half_acquisition,
      .angle_offset = o.angle_offset,
      .is_reversed = o.beam.reverses_rotation};
  if (o.beam.reverses_rotation) acquisition.reversal = "leave out `beam.reverses_rotation`";
  if (o.centre_x) acquisition.centre_x = *o.centre_x - left;
  if (o.centre_y) acquisition.centre_y = *o.centre_y - top;
  if (o.stated_centre) acquisition.stated_centre = *o.stated_centre - left;
  if (has_vectors(o.beam)) {
    acquisition.beam = scan::Beam::vectors;
    const ProjectionGeometry geometry{shape_of(o.beam), 1, 1, o.listed_views};
    acquisition.magnification =
        vector_of(geometry.views[0].column_step).norm() / pixel_at_origin(geometry)[0];
  } else if (o.beam.source_origin && o.beam.origin_detector) {
    const double distance = *o.beam.source_origin + *o.beam.origin_detector;
    acquisition.beam = scan::Beam::fan;
    acquisition.magnification = distance / *o.beam.source_origin;
    acquisition.is_upright = o.lamino_angle == 90;
    acquisition.source_slant = o.beam.source_offset.value_or(0) / *o.beam.source_origin;
    acquisition.source_distance = distance / o.beam.detector_width.value_or(1);
  }
  return acquisition;
}

}  // namespace asterism::projector
