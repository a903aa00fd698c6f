#pragma once

#include "cryo/particles/dataset.hpp"

// Datasets of images that are in the caller's memory.

namespace asterism::cryo {

/// The optics of images of this box, and no particles. Refuses options that only files can meet.
Dataset describe_optics(const DatasetOptions& options, int box);

/// Gives such a Dataset these images, less those that the options or their weight leave out.
void take_images(const DatasetOptions& options, const Array& images,
                 const std::vector<Particle>& particles, Dataset& data);

/// From the options' own array.
Dataset take_arrays(const DatasetOptions& options, const std::vector<Particle>& particles);

}  // namespace asterism::cryo
