#pragma once

#include <string>
#include <vector>

#include "codelets/backproject/cone.hpp"
#include "projector/geometry/scan_vectors.hpp"

namespace asterism::backproject {

/// The weights and matrices with which views that are given as vectors are filtered and summed.
struct ConeWeights {
  /// Refuses views that lie on no circle, or whose rows do not run along it.
  explicit ConeWeights(const projector::ScanVectors& vectors);

  /// The kind of scan and its weights, for the log.
  [[nodiscard]] std::string describe() const;
  /// Warns of rays that no view has. Refuses a short scan whose detector misses one side of the
  /// sample.
  void check_coverage(const projector::ScanVectors& vectors, const scan::Outline& outline,
                      const RunOptions& run) const;

  Redundancy redundancy;
  std::vector<WeightedView> views;
  /// Half the angle for which each view stands, or the whole one if no ray comes twice.
  std::vector<float> view_weights;
  std::vector<projector::PixelMap> maps;
  /// Both as in a ConeBackprojection.
  bool is_upright = true;
  float magnification = 0;

 private:
  void weigh_short_scan(const std::vector<double>& angles);

  /// The γ of the detector's first and last column, on average.
  std::array<double, 2> edges_{};
  /// In degrees: what the views should cover, and what they lack of it.
  double period_ = 360;
  double missing_ = 0;
};

}  // namespace asterism::backproject
