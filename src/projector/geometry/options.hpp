#pragma once

#include <string>

#include "asterism/geometry.hpp"

namespace asterism::projector {

BeamShape shape_of(const BeamOptions& beam);
inline bool has_vectors(const BeamOptions& beam) {
  return beam.geometry == ScanGeometry::parallel3d_vec || beam.geometry == ScanGeometry::cone_vec;
}
/// Whether it is a parallel beam whose unit of length is the pixel.
inline bool is_plain(const BeamOptions& beam) {
  return beam.geometry == ScanGeometry::parallel && !beam.detector_width && !beam.detector_height &&
         !beam.voxel_size;
}
/// As the table of options spells it.
std::string_view name_of(ScanGeometry geometry);

/// Refuses what is wrong whatever the scan, beyond the ranges.
void check_options(const BeamOptions& beam);
/// Refuses an option that is given although the geometry has no use for it.
void refuse_option(const BeamOptions& beam, bool is_given, std::string_view option);

/// Those of `beam.vectors`. Refuses a view that cannot be.
std::vector<ViewGeometry> read_vectors(const BeamOptions& beam);
/// With the origin in the middle of the detector, and no tilt or roll.
CircularScan circular_scan_of(const BeamOptions& beam, int columns, int rows,
                              std::vector<double> angles);

/// For logs, headers and checkpoints.
std::string describe_beam(const BeamOptions& beam);

}  // namespace asterism::projector
