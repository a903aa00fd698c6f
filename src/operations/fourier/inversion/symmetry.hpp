#pragma once

#include <vector>

#include "asterism/fourier.hpp"
#include "base/maths/rotation.hpp"
#include "codelets/fourier/inversion/sums.hpp"
#include "operations/fourier/geometry.hpp"
#include "operations/fourier/insertion/fourier_volume.hpp"

namespace asterism::fourier {

/// The superpositions of the sums after insertion: the blob of `nearest`, the helix and the point
/// group. Their cost does not depend on the number of particles.
struct SymmetryPasses {
  /// To be applied in this order.
  std::vector<std::vector<SymmetryOp>> passes;
  /// For each pass that interpolates, the share of its copies that do.
  std::vector<double> interpolated_shares;
  /// A few elements of the point group, with its generators, and one step of the helix. The sums
  /// should be the same under each before they are symmetrised.
  std::vector<SymmetryOp> group_tests;
  std::vector<SymmetryOp> helix_tests;
};

SymmetryPasses plan_symmetry_passes(const FourierOptions& options, const MapGeometry& geometry,
                                    const std::vector<Matrix3>& group);

/// Warns of a point group or a helix that the sums plainly lack. They must not be symmetrised yet.
///
/// At low resolution it correlates the quotient of the sums with its moved copies. Noise alone
/// would lower that too, so the yardstick is the correlation between the halves. Without halves it
/// is that between neighbouring frequencies, which have much of their signal in common and none of
/// their noise.
void check_symmetry(const RunOptions& run, const std::string& name, const FourierVolume& volume,
                    const std::vector<Sums>& parts, const SymmetryPasses& symmetry_passes);

}  // namespace asterism::fourier
