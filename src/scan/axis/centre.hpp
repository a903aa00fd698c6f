#pragma once

#include "scan/axis/opposites.hpp"

namespace asterism::scan {

/// A column, and how far from it the axis may lie.
struct CentreEstimate {
  double column = 0;
  double error = HUGE_VAL;
};

/// A centre that is less certain than this, in pixels, is refused.
inline constexpr double centre_tolerance = 0.5;

/// The column of the axis in the sampler's rows, from views that mirror each other. A whole turn
/// may have it anywhere, and a half turn in the middle two thirds.
CentreEstimate centre_from_mirrors(const Sampler& sampler, const Opposites& opposites, Beam beam);

/// Mirror images alone if they are good, since they do not need the values to be linear.
CentreEstimate combined(const CentreEstimate& of_mirrors, const CentreEstimate& of_mass);

}  // namespace asterism::scan
