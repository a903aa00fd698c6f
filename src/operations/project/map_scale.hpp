#pragma once

#include "cryo/maps/map_inputs.hpp"
#include "operations/project/particle_slices.hpp"

namespace asterism::project {

/// The factor · exp(−B s² / 4) by which a map is multiplied at the frequency s.
struct MapScale {
  void apply(const runtime::Engine& engine, const io::Map& map, double pixel_size) const;

  double factor = 1;
  /// In Å².
  double b_factor = 0;
  /// In 1/Å². Higher frequencies get the same as this one.
  double last_squared_frequency = 0;
};

/// The scale for a map that is to be subtracted, from a sample of the particles. It changes nothing
/// unless the frequencies clearly agree on it. Refuses a map that no such scale makes fit.
MapScale choose_scale(const runtime::Engine& engine, const cryo::NamedMap& source,
                      const ParticleSlices& particles, const RunOptions& run);

}  // namespace asterism::project
