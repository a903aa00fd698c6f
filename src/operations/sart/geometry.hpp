#pragma once

#include <vector>

#include "asterism/sart.hpp"
#include "codelets/sart/view.hpp"
#include "scan/axis/axis.hpp"

namespace asterism::sart {

/// A point or a direction in the plane of a slice.
struct Point {
  double x;
  double y;
};

/// ASTRA's six numbers for a view, with y pointing up.
struct ViewVectors {
  /// For a parallel beam, its direction.
  Point source;
  /// The detector's middle.
  Point detector;
  /// From one of its pixels to the next.
  Point step;
};

/// A view of a circular scan, for a source at that distance unless it is 0.
ViewVectors beam_at(double degrees, double detector_width, double source_origin,
                    double origin_detector);

/// `beam` is in image pixels, and its y grows with the row.
ViewRays view_of(const ViewVectors& beam, const Grid& grid);

/// Of a fan at the axis; 1 for a parallel beam.
double magnification_of(const SartOptions& options);

/// The projection geometry: how the rays of a scan cross the slices.
struct ScanRays {
  ScanRays(const SartOptions& options, const scan::Scan& scan, const scan::RotationAxis& its_axis);

  scan::RotationAxis axis;
  scan::Roll roll;
  Grid grid{};
  std::vector<ViewRays> views;
  /// A voxel's side, and the distance between the rays at the axis, in detector pixels.
  double voxel_side = 1;
  double ray_spacing = 1;
  /// In the length unit of the slices' values.
  double voxel_size = 1;
  /// In voxels.
  double field_of_view = 0;
  /// The relaxation of each ray.
  std::vector<float> gains;
};

}  // namespace asterism::sart
