#pragma once

#include "fourier/dataset.hpp"

// Datasets of images that are in the caller's memory.

namespace asterism::fourier {

/// The optics of images of this box, and no particles. Refuses options that only files can meet.
Dataset describe_optics(const FourierOptions& options, int box);

/// Gives such a Dataset these images, less those that the options or their weight leave out.
void take_images(const runtime::Engine& engine, const FourierOptions& options, const Array& images,
                 const std::vector<Particle>& particles, Dataset& data);

/// From the options' own array and particles.
Dataset take_arrays(const runtime::Engine& engine, const FourierOptions& options);

/// Particles in all, and in the first half.
struct Census {
  double all = 0;
  double first_half = 0;

  void add(const Dataset& data);
  /// Refuses too few for the maps that are wanted.
  void check(const FourierOptions& options) const;
};

}  // namespace asterism::fourier
