#include "projector/geometry/scan_vectors.hpp"

#include <map>

#include "base/checks.hpp"
#include "base/numbers_text.hpp"
#include "projector/geometry/options.hpp"
#include "scan/options.hpp"

namespace asterism::projector {
namespace {

/// The rows of the frames that make one of the views.
int rows_in_bin(const scan::Scan& scan) { return std::min(scan.bin, scan.frame_height()); }

ProjectionGeometry listed_geometry(const ScanPlacement& o, const scan::Scan& scan) {
  const std::vector<ViewGeometry>& stored = o.listed_views;
  if (std::ssize(stored) != scan.stored_views()) {
    fail_input("{} has vectors for {}, but {} has {}", o.beam.vectors.name,
               counted(stored.size(), "view"), scan.pages.frames->about.name, scan.stored_views());
  }
  ProjectionGeometry geometry{shape_of(o.beam), scan.width, scan.height, {}};
  for (const int number : scan.view_numbers) {
    const ViewGeometry& view = stored[static_cast<std::size_t>(number)];
    const Vector3 u = vector_of(view.column_step);
    const Vector3 v = vector_of(view.row_step);
    // Binning drops the last columns and rows if they do not fill a bin.
    const Vector3 dropped =
        scan.frame_width() % scan.bin * u + scan.frame_height() % rows_in_bin(scan) * v;
    geometry.views.push_back({view.source, coordinates_of(vector_of(view.detector) - dropped / 2),
                              coordinates_of(scan.bin * u), coordinates_of(rows_in_bin(scan) * v)});
  }
  return geometry;
}

scan::Roll roll_of(const ScanPlacement& o, const scan::Scan& scan) {
  const scan::Place origin{o.centre_x.value() - o.projection_offset[0],
                           o.centre_y.value() - o.projection_offset[1]};
  const double column = scan.on_frames(origin).x;
  if (!(column >= 0 && column <= scan.frame_width())) {
    fail_input("the centre is at {:.9g},{:.9g}, so the axis is off the detector of {} x {}",
               *o.centre_x, *o.centre_y, scan.detector_size().x, scan.detector_size().y);
  }
  return scan.roll_of(origin, o.roll_angle);
}

ProjectionGeometry circular_geometry(const ScanPlacement& o, const scan::Scan& scan,
                                     const scan::Roll& roll) {
  CircularScan circle = circular_scan_of(o.beam, scan.width, scan.height, scan.angles);
  if (scan.right_angles % 2 != 0) std::swap(circle.detector_width, circle.detector_height);
  circle.detector_width *= scan.bin;
  circle.detector_height *= scan.bin;
  circle.centre_x = roll.after.x;
  circle.centre_y = roll.after.y;
  circle.lamino_angle = o.lamino_angle;
  return geometry_of(circle);
}

GridAxis axis_around(double middle, double length, double step) {
  const double count = std::max(std::round(length / step), 1.0);
  if (!(count <= io::longest_side)) {
    fail_input(
        "the field of view is {:.3g} voxels long; expected at most {}, so give `beam.voxel_size` "
        "in the unit of the other lengths",
        count, io::longest_side);
  }
  return {middle - (count - 1) / 2 * step, step, static_cast<int>(count)};
}

}  // namespace

VolumeGeometry volume_of(const VolumeAxes& axes) {
  VolumeGeometry volume;
  for (std::size_t i = 0; i < axes.size(); ++i) {
    volume.size[i] = axes[i].count;
    volume.voxel_size[i] = axes[i].step;
    volume.centre[i] = (axes[i].from + axes[i].last()) / 2;
  }
  return volume;
}

ScanVectors::ScanVectors(const ScanPlacement& o, const scan::Scan& scan,
                         std::optional<double> pixel_size)
    : roll(has_vectors(o.beam) ? scan::Roll{} : roll_of(o, scan)) {
  const bool is_listed = has_vectors(o.beam);
  geometry = is_listed ? listed_geometry(o, scan) : circular_geometry(o, scan, roll);
  const double pixel = vector_of(geometry.views[0].column_step).norm() / scan.bin;
  voxel_size = o.beam.voxel_size.value_or(
      o.stated_volume ? o.stated_volume->voxel_size[0] : pixel_at_origin(geometry)[0] / scan.bin);
  geometry = in_units_of(voxel_size, std::move(geometry));

  if (scan.pixel_size) voxel_metres = voxel_size / pixel * *scan.pixel_size;
  if (o.metres_per_unit && !pixel_size) voxel_metres = voxel_size * *o.metres_per_unit;
  value_length = pixel_size ? voxel_metres : voxel_size;
  if (pixel == 1) value_unit = "1/pixel";
  if (o.metres_per_unit) value_unit = "1/mm";
  if (pixel_size) value_unit = "1/m";

  orbit = is_listed ? Orbit::fitted(geometry) : Orbit::about_z(geometry, scan.angles);
  if (is_listed) axis_line = {geometry, orbit};
  axis_column =
      is_listed ? scan.width / 2.0 + mean_column_of(geometry, axis_line.point) : roll.after.x;
  const double offset = std::abs(axis_column - scan.width / 2.0);
  const bool is_lab_scan = geometry.beam != BeamShape::parallel || is_listed;
  is_offset = o.half_acquisition ||
              (is_lab_scan && o.detects_half_acquisition && orbit && !orbit->is_short() &&
               !orbit->is_tilted() && offset > 0.05 * scan.width && offset <= scan.width / 2.0 - 1);

  const auto [width, height] = pixel_at_origin(geometry);
  const double step = o.beam.voxel_size ? 1 : scan.bin;
  field_of_view = width * (scan.width + (is_offset ? 2 * offset : 0));
  IndexRange heights;
  heights.include((scan.height / 2.0 - roll.after.y) * height);
  if (is_listed) heights = axis_line.heights_of_middles(geometry);
  for (int i = 0; GridAxis & axis : whole) {
    // Calibrated vectors keep the slices around the origin.
    const double place = axis_line.point[i];
    axis = i++ == axis_line.direction
               ? axis_around((heights.low + heights.high) / 2,
                             heights.high - heights.low + scan.height * height,
                             slice_spacing(geometry, step, o.beam.voxel_size.has_value()))
               : axis_around(
                     std::abs(place) < 0.02 * field_of_view ? 0 : step * std::round(place / step),
                     field_of_view, step);
  }

  slices = whole;
  for (std::size_t i = 0; o.stated_volume && i < slices.size(); ++i) {
    const double side = o.stated_volume->voxel_size[i] / voxel_size;
    slices[i] = axis_around(0, o.stated_volume->size[i] * side, step * side);
  }
  if (o.x_region) slices[0] = scan::axis_of("`x_region`", *o.x_region);
  if (o.y_region) slices[1] = scan::axis_of("`y_region`", *o.y_region);
  if (o.z) slices[2] = {*o.z, slices[2].step, 1};
  if (o.region) slices[2] = scan::axis_of("`region`", *o.region);

  // In the user's own unit, for the messages.
  VolumeAxes given = slices;
  for (GridAxis& axis : given) axis = {axis.from * voxel_size, axis.step * voxel_size, axis.count};
  check_geometry(volume_of(given), in_units_of(1 / voxel_size, geometry));
}

scan::RotationAxis ScanVectors::completed(scan::RotationAxis axis, const scan::Scan& scan) const {
  axis.origin = scan.on_detector({axis_column * scan.bin, scan.on_frames(axis.origin).y});
  axis.half_acquisition = is_offset;
  return axis;
}

std::string ScanVectors::describe_units() const {
  const std::map<std::string, std::string_view> words = {{"", "unit of these lengths"},
                                                         {"1/pixel", "pixel"},
                                                         {"1/mm", "millimetre"},
                                                         {"1/m", "metre"}};
  return fmt::format("voxels of {:.9g}; attenuation per {}", voxel_size, words.at(value_unit));
}

void ScanVectors::add_footprint(const VolumeAxes& box, const Span& views,
                                Footprint& footprint) const {
  for (int view = views.first; view < views.end(); ++view) {
    PlacedView(geometry.beam, geometry.views[static_cast<std::size_t>(view)])
        .add_box({box[0].from, box[1].from, box[2].from},
                 {box[0].last(), box[1].last(), box[2].last()}, geometry, footprint);
  }
}

}  // namespace asterism::projector
