#pragma once

#include "operations/regrid/geometry/survey.hpp"

namespace asterism::regrid {

/// The voxels of a volume. Each member is for x, y and z, and lengths are pixels.
struct VolumeBox {
  std::array<int, 3> size;
  std::array<double, 3> voxel;
  /// The q of the middle voxel, whose indices are size / 2.
  std::array<double, 3> centre;

  [[nodiscard]] double voxels() const { return 1.0 * size[0] * size[1] * size[2]; }
  [[nodiscard]] bool has_cubic_voxels() const {
    return voxel[0] == voxel[1] && voxel[1] == voxel[2];
  }
  /// The sides of its array.
  [[nodiscard]] std::array<int, 3> shape() const { return {size[2], size[1], size[0]}; }

  /// The q of each voxel along an axis, in 1/Å; empty without a wavelength.
  [[nodiscard]] std::vector<double> q_along(std::size_t axis, const Instrument& instrument) const;
};

/// What the options do not say follows from the survey, which is asked for only then. A stream has
/// no angles to survey.
VolumeBox make_box(const RegridOptions& options, const Instrument& instrument, bool is_stream,
                   const std::function<const DetectorSurvey&()>& survey);

}  // namespace asterism::regrid
