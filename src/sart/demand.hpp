#pragma once

#include "sart/geometry.hpp"
#include "sart/priors.hpp"
#include "sart/schedule.hpp"

namespace asterism::sart {

/// What a run has settled before its tasks start.
struct Demand {
  const SartOptions& options;
  const scan::Scan& scan;
  /// The detector rows that become slices.
  Span rows;
  const Geometry& geometry;
  const Priors& priors;
  const Schedule& schedule;
};

}  // namespace asterism::sart
