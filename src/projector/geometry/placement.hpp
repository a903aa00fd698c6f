#pragma once

// What `backproject` and `solve` share between their options and an opened scan.

#include "asterism/geometry.hpp"
#include "scan/axis/axis.hpp"

namespace asterism::projector {

/// The options of an operation that place a scan's rays and its slices. BackprojectOptions explains
/// them.
struct ScanPlacement {
  BeamOptions beam;
  std::optional<double> centre_x;
  std::optional<double> centre_y;
  std::array<int, 2> projection_offset{};
  double lamino_angle = 90;
  double roll_angle = 0;
  bool find_roll = false;
  bool half_acquisition = false;
  bool detects_half_acquisition = true;
  std::optional<Range> x_region;
  std::optional<Range> y_region;
  std::optional<Range> region;
  std::optional<double> z;
  /// Whether the caller gave those angles, so that a scanner's file must not replace them.
  bool has_lamino_angle = false;
  bool has_roll_angle = false;
  /// Those of `beam.vectors`, once the options are resolved.
  std::vector<ViewGeometry> listed_views{};
  /// The centre that a scanner's file states, which serves if the views do not show one.
  std::optional<double> stated_centre{};
  /// What that file's angles lack of ours.
  double angle_offset = 0;
  /// That scanner's detector is mounted half a turn from ours. Rolls count from there.
  bool is_upside_down = false;
  /// The length of the beam's unit in metres, if that file says it.
  std::optional<double> metres_per_unit{};
  /// The voxels along x, y and z that it asks for, and their sides.
  std::optional<VolumeGeometry> stated_volume{};

  template <class Options>
  static ScanPlacement of(const Options& o) {
    return {o.beam,
            o.centre_x,
            o.centre_y,
            o.projection_offset,
            o.lamino_angle.value_or(90),
            o.roll_angle.value_or(0),
            o.find_roll,
            o.half_acquisition,
            o.detects_half_acquisition,
            o.x_region,
            o.y_region,
            o.region,
            o.z,
            o.lamino_angle.has_value(),
            o.roll_angle.has_value()};
  }

  /// Takes what resolve_axis() has found.
  void adopt(const scan::RotationAxis& axis);
};

/// Puts what a scanner's file of settings, or the title of the views, says in the place of both
/// sets of options, where they do not say otherwise. Then refuses what is wrong whatever the scan.
void resolve_options(ScanOptions& scan, ScanPlacement& o, const RunOptions& run);

scan::Acquisition acquisition_of(const ScanPlacement& o);

}  // namespace asterism::projector
