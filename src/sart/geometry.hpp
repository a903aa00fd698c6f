#pragma once

#include <vector>

#include "asterism/sart.hpp"
#include "codelets/sart/view.hpp"
#include "scan/scan.hpp"

namespace asterism::sart {

struct Point {
  double x;
  double y;
};

/// ASTRA's six numbers for a view, with y pointing up.
struct Beam {
  /// For a parallel beam, its direction.
  Point source;
  /// The detector's middle.
  Point detector;
  /// From one of its pixels to the next.
  Point step;
};

/// A view of a circular scan, for a source at that distance unless it is 0.
Beam beam_at(double degrees, double detector_width, double source_origin, double origin_detector);

/// `beam` is in image pixels, and its y grows with the row.
View view_of(const Beam& beam, const Grid& grid);

/// How the rays of a scan cross the slices.
struct Geometry {
  /// `centre` is that of the geometries that have one.
  Geometry(const SartOptions& options, const scan::Scan& scan, std::optional<double> centre);

  Grid grid{};
  std::vector<View> views;
  /// A voxel's side, and the distance between the rays at the axis, in detector pixels.
  double voxel_side = 1;
  double ray_spacing = 1;
  /// In the length unit of the slices' values.
  double voxel_size = 1;
  /// The relaxation of each ray.
  std::vector<float> gains;
};

}  // namespace asterism::sart
