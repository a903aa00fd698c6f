#pragma once

// The places of a volume and of the rays through it. All lengths share one unit, and
// docs/reference/conventions.md has the conventions.

#include <array>
#include <optional>
#include <vector>

#include "asterism/export.hpp"
#include "asterism/input.hpp"
#include "asterism/option_table.hpp"

namespace asterism {

/// x, y and z.
using Coordinates = std::array<double, 3>;

/// A box of voxels. Its arrays are [z][y][x].
struct VolumeGeometry {
  /// The number of voxels along x, y and z.
  std::array<int, 3> size{};
  /// From one voxel to the next along each axis, and of either sign.
  Coordinates voxel_size{1, 1, 1};
  /// The middle of the box.
  Coordinates centre{};
};

/// In a fan beam each row of the detector has a source of its own, level with it.
enum class BeamShape { parallel, fan, cone };

/// ASTRA's twelve numbers for one view.
struct ViewGeometry {
  /// For a parallel beam, the direction of the rays. For a fan, that of the detector's middle.
  Coordinates source{};
  /// The middle of the detector.
  Coordinates detector{};
  /// From one pixel to the next in its row, and to the next in its column.
  Coordinates column_step{};
  Coordinates row_step{};
};

/// The rays of a scan, one through the middle of each pixel. Its arrays are [view][row][column].
struct ProjectionGeometry {
  BeamShape beam = BeamShape::parallel;
  int columns = 0;
  int rows = 0;
  std::vector<ViewGeometry> views;
};

/// A scan about the z axis.
struct CircularScan {
  BeamShape beam = BeamShape::parallel;
  int columns = 0;
  int rows = 0;
  /// In degrees, one for each view.
  std::vector<double> angles;
  /// Of one pixel.
  double detector_width = 1;
  double detector_height = detector_width;
  /// From the source to the axis, and from there to the detector. A parallel beam has neither.
  double source_origin = 0;
  double origin_detector = 0;
  /// How far the source lies beside the axis, in the direction of the rows.
  double source_offset = 0;
  /// Where the origin lands. Pixel i covers i to i + 1.
  double centre_x = columns / 2.0;
  double centre_y = rows / 2.0;
  /// In degrees: between the axis and the beam, and of the axis about the beam.
  double lamino_angle = 90;
  double roll_angle = 0;
  /// For a helix: how far the source and the detector rise in a whole turn.
  double pitch = 0;
};

ASTERISM_API ProjectionGeometry geometry_of(const CircularScan& scan);

/// As ASTRA names them. `fanflat` is a stack of fans.
enum class ScanGeometry { parallel, fanflat, cone, parallel3d_vec, cone_vec };

/// The options of a command that describe its beam. docs/guide/cone.md explains each under its
/// flag.
struct BeamOptions {
  /// By default what the input states, or else parallel.
  std::optional<ScanGeometry> geometry;
  /// For the vector forms: twelve numbers for each view.
  Input vectors;
  /// Of one detector pixel. The width is 1 by default, and the height is the width.
  std::optional<double> detector_width;
  std::optional<double> detector_height;
  /// As in a CircularScan.
  std::optional<double> source_origin;
  std::optional<double> origin_detector;
  std::optional<double> source_offset;
  /// By default the width of a pixel at the axis.
  std::optional<double> voxel_size;
  /// Negates every angle.
  bool reverses_rotation = false;
};

ASTERISM_API OptionTable options_of(BeamOptions& options);

}  // namespace asterism
