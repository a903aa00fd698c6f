#pragma once

#include "cryo/maps/map_inputs.hpp"
#include "operations/project/particle_slices.hpp"

namespace asterism::project {

/// The factor for a map that is to be subtracted, from a sample of the particles. It is 1 unless
/// all frequencies clearly agree on another. Refuses a map that fits with neither, as a sharpened
/// one.
double choose_scale(const runtime::Engine& engine, const cryo::NamedMap& source,
                    const ParticleSlices& particles, const RunOptions& run);

}  // namespace asterism::project
