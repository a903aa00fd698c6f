#pragma once

#include "io/images/map.hpp"
#include "operations/project/particle_slices.hpp"

namespace asterism::project {

/// The factor that fits the projections to the images in one band, and its standard error.
struct BandScale {
  double scale;
  double error;
  /// The sum of the squares of the projections.
  double power;
  /// In 1/Å², as a mean that is weighted by that power.
  double squared_frequency;
  /// Of the power that the projections explain to that of the noise, in a map of all the particles.
  double signal_to_noise;
};

/// From a sample of the particles, for rising half octaves of frequency, without the bands in
/// which the projections are empty.
std::vector<BandScale> measure_scales(const runtime::Engine& engine, const io::Map& map,
                                      const ParticleSlices& particles);

}  // namespace asterism::project
