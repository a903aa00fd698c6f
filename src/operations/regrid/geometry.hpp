#pragma once

#include <vector>

#include "asterism/regrid.hpp"
#include "codelets/regrid/scatter.hpp"
#include "detector/placement.hpp"
#include "frames/source.hpp"

namespace asterism::regrid {

/// The samples of a run, as its kernels take them.
class SampleGeometry {
 public:
  /// Angles are degrees.
  SampleGeometry(const RegridOptions& options, const detector::DetectorPlacement& placement,
                 int width, int height, double angle_step);

  /// Those of each frame, one frame after another.
  [[nodiscard]] std::vector<ScaledTurn> turns_at(const std::vector<double>& angles) const;

  /// Points into this object, and has no mask.
  [[nodiscard]] PixelSampling sampling() const;

  /// Those that can reach these layers; perhaps none.
  [[nodiscard]] Span rows_for(int first_layer, int layers) const;
  /// Those of them that can reach no lower layer.
  [[nodiscard]] Span new_rows_for(int first_layer, int layers) const;

  std::vector<float> columns;
  std::vector<SampleRow> rows;

 private:
  PixelSampling shape_;
  detector::DetectorPlacement placement_;
  int height_;
  int side_;
  double scale_;
  double angle_step_;
};

}  // namespace asterism::regrid
