#pragma once

#include <array>
#include <span>

#include "operations/fourier/insertion/inserter.hpp"
#include "operations/fourier/problem.hpp"

namespace asterism::fourier {

using ImageBatch = std::span<io::ParticleImage>;

/// Sorts and cuts up the particles. A batch has one grid, and within it the particles of the first
/// half come first. For several ranks the last batches are smaller, so that all end together.
std::vector<ImageBatch> make_batches(const cryo::Dataset& data, ImageBatch particles,
                                     const Problem& problem, int batch_size, int ranks);

/// Into equal pieces of at most this size.
std::vector<ImageBatch> cut_up(ImageBatch images, int size);

/// The images of a batch for each set of sums. The second is empty without half maps.
std::array<Span, 2> parts_of(const cryo::Dataset& data, ImageBatch batch, const Problem& problem);

/// `spectra_travel` says that a device reads spectra that another has made.
BatchBuffers make_buffers(const Problem& problem, int batch_size, bool is_on_gpu,
                          bool spectra_travel);

}  // namespace asterism::fourier
