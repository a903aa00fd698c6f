#pragma once

#include "operations/regrid/geometry/box.hpp"
#include "operations/regrid/geometry/samples.hpp"

namespace asterism::regrid {

/// The samples of any detector, for any axis and any box.
class GeneralGeometry final : public SampleGeometry {
 public:
  /// Angles are degrees.
  GeneralGeometry(const RegridOptions& options, Instrument instrument, const VolumeBox& box,
                  double angle_step, DetectorSurvey survey);

  /// Those of each frame, one frame after another.
  [[nodiscard]] std::vector<GeneralTurn> turns_at(const std::vector<double>& angles) const;

  /// Points into this object, and has no turns.
  [[nodiscard]] GeneralSampling sampling() const;

  [[nodiscard]] Span rows_for(int first_layer, int layers) const override;
  [[nodiscard]] std::unique_ptr<Scatterer> make_scatterer(runtime::Job& job) const override;

 private:
  Instrument instrument_;
  VolumeBox box_;
  DetectorSurvey survey_;
  int per_side_;
  int turns_;
  double angle_step_;
};

}  // namespace asterism::regrid
