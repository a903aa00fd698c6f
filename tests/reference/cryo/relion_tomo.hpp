#pragma once

#include "reference/cryo/scene.hpp"

namespace reference {

/// The map that relion_tomo_reconstruct_particle makes of images of one even box, but for its
/// scale. It pads nothing, and undoes the blur of its interpolation in the data but not in the
/// weights.
support::Cube reconstruct_as_relion_tomo(const Scene& scene, const std::vector<double>& doses,
                                         double taper);

}  // namespace reference
