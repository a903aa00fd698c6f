#pragma once

#include "operations/regrid/geometry/box.hpp"
#include "operations/regrid/geometry/samples.hpp"

namespace asterism::regrid {

/// The samples of a detector that stands square to the beam. With the sample turning about y, a
/// sample's layer does not depend on the angle, which makes this the faster kernel.
class SquareGeometry final : public SampleGeometry {
 public:
  /// The instrument and the box must suit it. Angles are degrees.
  SquareGeometry(const RegridOptions& options, const Instrument& instrument, const VolumeBox& box,
                 double angle_step);

  static bool suits(const Instrument& instrument, const VolumeBox& box);

  /// Those of each frame, one frame after another.
  [[nodiscard]] std::vector<ScaledTurn> turns_at(const std::vector<double>& angles) const;

  /// Points into this object, and has no turns.
  [[nodiscard]] PixelSampling sampling() const;

  [[nodiscard]] Span rows_for(int first_layer, int layers) const override;
  [[nodiscard]] std::unique_ptr<Scatterer> make_scatterer(runtime::Job& job) const override;

  std::vector<float> columns;
  std::vector<SampleRow> rows;

 private:
  PixelSampling shape_;
  detector::DetectorPlacement placement_;
  int height_;
  int middle_layer_;
  double scale_;
  double angle_step_;
  /// The kernel's angles are about -y, so this is -1 for +y.
  double sense_;
};

}  // namespace asterism::regrid
