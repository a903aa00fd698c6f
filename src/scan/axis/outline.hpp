#pragma once

#include <array>

#include "scan/axis/centre.hpp"

namespace asterism::scan {

/// The outline of the sample and what lies around it, from the middle rows of a few views.
struct Outline {
  /// The sample runs over the first, or over the last column.
  std::array<bool, 2> is_cut{};
  /// The level of the edges, if they are flat and it is far from 0. Otherwise 0.
  double background = 0;
  /// The noise's share of the norm of the line integrals.
  double noise = 0;
  CentreEstimate centre_of_mass;
};

Outline find_outline(const Sampler& sampler);

}  // namespace asterism::scan
