#pragma once

#include "cryo/particles/dataset.hpp"

// Refusals of metadata that cannot be meant.

namespace asterism::cryo {

/// Optics that rule out one of the options.
void check_optics(const DatasetOptions& options, const io::ParticleSet& set);

/// Placeholders, and a CTF that is zero everywhere.
void check_each_particle(const DatasetOptions& options, const Dataset& data);

/// What shows only in a whole set: no 3-D poses, or the wrong unit. It may add warnings.
void check_all_particles(const DatasetOptions& options, io::ParticleSet& set);

}  // namespace asterism::cryo
