#pragma once

#include "fourier/dataset.hpp"
#include "fourier/fourier_volume.hpp"
#include "fourier/plan.hpp"

namespace asterism::fourier {

/// Reads every image once, and returns one Sums, or one for each half. Reorders the particles.
std::vector<Sums> insert_particles(const FourierVolume& volume, Dataset& data, const Demand& demand,
                                   const Plan& plan, const RunOptions& run);

}  // namespace asterism::fourier
