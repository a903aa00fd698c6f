#pragma once

#include <string>

#include "asterism/geometry.hpp"
#include "scan/options.hpp"

namespace asterism::projector {

/// The rows of an operation's table for its scan, its geometry, its output and the sides of a
/// slice.
template <class Options>
void add_placement_options(TableBuilder& table, Options& o) {
  constexpr ValueRange place{-scan::furthest_place, scan::furthest_place};
  table.nest("scan", options_of(o.scan));

  table.heading("Geometry (lengths in detector pixels, angles in degrees)");
  table.add("centre_x", "--center", &o.centre_x,
            "Where the origin lands; pixel i covers i to i + 1",
            {.range = place, .otherwise = "auto, and height / 2", .form = "X[,Y]|auto[,Y]"});
  table.add("lamino_angle", "--lamino-angle", &o.lamino_angle,
            "Between the axis and the beam; 90 is tomography",
            {.unit = "degrees", .otherwise = "90"});
  table.add("projection_offset", "--projection-offset", &o.projection_offset,
            "Of cropped frames on the detector",
            {.range = place, .otherwise = "0,0", .form = "X,Y"});
  scan::add_axis_options(table, o);
  table.nest("beam", options_of(o.beam));
  scan::add_output_options(table, o);

  table.heading("Slices");
  table.add("x_region", "--x-region", &o.x_region, "In voxels from the axis; TO is left out",
            {.otherwise = "the detector's width"});
  table.add("y_region", "--y-region", &o.y_region, "The same for the rows of a slice");
}

BeamShape shape_of(const BeamOptions& beam);
inline bool has_vectors(const BeamOptions& beam) {
  return beam.geometry == ScanGeometry::parallel3d_vec || beam.geometry == ScanGeometry::cone_vec;
}

inline bool is_parallel(const BeamOptions& beam) {
  return !beam.geometry || beam.geometry == ScanGeometry::parallel;
}
/// Whether it is a parallel beam whose unit of length is the pixel.
inline bool is_plain(const BeamOptions& beam) {
  return is_parallel(beam) && !beam.detector_width && !beam.detector_height && !beam.voxel_size;
}
/// As the table of options spells it.
std::string_view name_of(std::optional<ScanGeometry> geometry);

/// Refuses what is wrong whatever the scan, beyond the ranges.
void check_options(const BeamOptions& o);
/// Refuses an option that is given although the geometry has no use for it.
void refuse_option(const BeamOptions& beam, bool is_given, std::string_view option);

/// Those of `beam.vectors`. Refuses a view that cannot be.
std::vector<ViewGeometry> read_vectors(const BeamOptions& beam);
/// With the origin in the middle of the detector, and no tilt or roll.
CircularScan circular_scan_of(const BeamOptions& beam, int columns, int rows,
                              std::vector<double> angles);

/// For logs, headers and checkpoints.
std::string describe_beam(const BeamOptions& o);

}  // namespace asterism::projector
