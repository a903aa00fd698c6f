#pragma once

#include "scan/sampler.hpp"

namespace asterism::scan {

/// The range that evenly spaced views without angles cover.
struct AngularRange {
  /// 180 or 360, or 0 if they fit neither, or both.
  int degrees = 0;
  /// The last view is at that angle, and not a step short of it.
  bool has_end_point = false;
  /// The views are too few or too much alike to tell, and do not speak against it.
  bool is_assumed = false;
};

/// A whole turn ends as it began, and a half turn with the mirror image of that. `views` are stored
/// numbers. If the beam cannot give a `half_turn`, only a whole one is looked for.
AngularRange find_turn(const Sampler& sampler, const std::vector<int>& views, bool half_turn);

}  // namespace asterism::scan
