#pragma once

#include "operations/fourier/insertion/fourier_volume.hpp"
#include "operations/fourier/inversion/symmetry_passes.hpp"

namespace asterism::fourier {

/// Warns of a point group or a helix that the sums plainly lack. They must not be symmetrised yet.
///
/// At low resolution it correlates the quotient of the sums with its moved copies. Noise alone
/// would lower that too, so the yardstick is the correlation between the halves. Without halves it
/// is that between neighbouring frequencies, which have much of their signal in common and none of
/// their noise.
void check_symmetry(const RunOptions& run, const std::string& name, const FourierVolume& volume,
                    const std::vector<Sums>& parts, const SymmetryPasses& symmetry_passes);

}  // namespace asterism::fourier
