#pragma once

#include "operations/backproject/geometry.hpp"

namespace asterism::backproject {

/// The parameters of a slice's ramp filter. Slices that have the same share their views.
struct RowSetting {
  /// The angle after which the views repeat.
  double period;
  /// For half acquisition: the column of the axis.
  std::optional<double> axis;
  /// Half acquisition extends the detector's short side with zeros, until the axis is in the
  /// middle.
  int lead = 0;
  int extended_width;
  /// Of the convolution; 0 for none.
  int length;
  scan::Roll roll;
  /// If it is set, the views are weighted by that, and `period` and `axis` have no say.
  const ConeViews* cone;

  RowSetting(const BackprojectOptions& options, const scan::Scan& scan, const SliceStack& geometry,
             int slice);

  bool operator==(const RowSetting&) const = default;

  /// Over the extended row.
  [[nodiscard]] std::vector<float> column_weights(int width) const;
};

/// The transform of the sampled ramp, times the window, over `length`. Sampling |f| itself would
/// lose the slices' mean.
std::vector<float> filter_response(RampWindow window, int length);

}  // namespace asterism::backproject
