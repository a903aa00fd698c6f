#pragma once

#include "operations/fourier/insertion/fourier_volume.hpp"
#include "operations/fourier/problem.hpp"

// A checkpoint has one record: the bricks of the sums, half after half, and the findings of the
// images that were skipped. Its progress is how many particles have been read, in the order of
// sort_particles().
namespace asterism::fourier {

runtime::CheckpointFile::Shape checkpoint_shape(const Problem& problem);

/// Into sums that no task has used yet.
void load_sums(const runtime::CheckpointFile& file, std::vector<Sums>& sums,
               cryo::ImageScreen& screen);

void save_sums(const std::vector<Sums>& sums, cryo::ImageScreen& screen, std::size_t done,
               runtime::CheckpointFile& file);

}  // namespace asterism::fourier
