#pragma once

#include "operations/fourier/reconstruction.hpp"
#include "runtime/run/checkpoint.hpp"

namespace asterism::fourier {

/// A checkpoint has one record: the bricks of the sums, half after half, and the findings of the
/// images that were skipped. Its progress is how many particles have been read, in the order of
/// sort_particles().
runtime::CheckpointFile::Shape checkpoint_shape(const Demand& demand);

/// Reads every image that the checkpoint, which may be null, does not have, each on one rank. The
/// first gets the sums of all. The particles must be in that order, and it changes within batches.
std::vector<Sums> insert_particles(runtime::Run& run, Reconstruction& reconstruction, Dataset& data,
                                   runtime::Checkpoint* checkpoint);

}  // namespace asterism::fourier
