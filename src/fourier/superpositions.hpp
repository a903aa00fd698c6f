#pragma once

#include <vector>

#include "asterism/fourier.hpp"
#include "codelets/fourier/sums.hpp"
#include "fourier/geometry.hpp"

namespace asterism::fourier {

/// What is done to the sums after insertion: the blob of --fast, the helix and the point group.
/// Its cost does not depend on the number of particles.
struct Superpositions {
  /// To be applied in this order.
  std::vector<std::vector<Copy>> passes;
  /// For each pass that interpolates, the share of its copies that do.
  std::vector<double> interpolated_shares;
};

Superpositions plan_superpositions(const FourierOptions& options, const Geometry& geometry);

}  // namespace asterism::fourier
