#pragma once

#include <vector>

#include "asterism/regrid.hpp"
#include "codelets/regrid/scatter.hpp"
#include "frames/source.hpp"

namespace asterism::regrid {

/// Where a detector stands across the beam. Lengths are metres.
struct DetectorPlacement {
  double distance;
  double pixel_size;
  /// Column and row, where the first pixel's centre is 0.
  std::array<double, 2> beam;
  std::optional<double> wavelength;
  /// Of x along a row and y down a column: -1 if the frames are stored the other way round.
  std::array<double, 2> directions = {1, 1};

  [[nodiscard]] double focus() const { return distance / pixel_size; }

  /// The longest ray to a detector of this size, over the distance. The sphere packs pixels closer
  /// by that.
  [[nodiscard]] double stretch(int width, int height) const;
};

/// Refuses a tilt, parallax and pixels that are not square.
DetectorPlacement placement_of(const Poni& poni, const frames::Detector& detector, int width,
                               int height);

/// The samples of a run, as its kernels take them.
class SampleGeometry {
 public:
  /// Angles are degrees.
  SampleGeometry(const RegridOptions& options, const DetectorPlacement& placement, int width,
                 int height, double angle_step);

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
  DetectorPlacement placement_;
  int height_;
  int side_;
  double scale_;
  double angle_step_;
};

}  // namespace asterism::regrid
