#pragma once

#include "operations/regrid/geometry.hpp"

namespace asterism::regrid {

/// What a run has settled before its tasks start.
struct Demand {
  const RegridOptions& options;
  frames::Source source;
  DetectorPlacement placement;
  /// In degrees.
  std::vector<double> angles;
  double angle_step;
};

/// Checks the options, and opens the frames with their geometry and angles.
Demand open_inputs(const runtime::Engine& engine, const RegridOptions& options,
                   const RunOptions& run);

/// Refuses so many frames that a voxel's count might overflow.
void check_counts(const Demand& demand, std::size_t frames);

}  // namespace asterism::regrid
