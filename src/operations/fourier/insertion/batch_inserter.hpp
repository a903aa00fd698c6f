#pragma once

#include <deque>

#include "operations/fourier/insertion/inserter.hpp"
#include "operations/fourier/plan.hpp"

namespace asterism::fourier {

using ImageBatch = std::span<io::ParticleImage>;

/// Into the order of the files, whatever that of the rows. It is the same for every plan.
void sort_particles(ImageBatch particles, const SpectrumSampling& sampling);

/// Sorts and cuts up the particles. A batch has one grid, and within it the particles of the first
/// half come first. For several ranks the last batches are smaller, so that all end together.
std::vector<ImageBatch> make_batches(const cryo::Dataset& data, ImageBatch particles,
                                     const Problem& problem, int batch_size, int ranks);

/// Submits the tasks that take batches from their images into the sums.
class BatchInserter {
 public:
  BatchInserter(const FourierVolume& volume, Problem& problem, const Plan& plan);

  /// `sums` has one entry, or one for each half. `slot` is the limiter's. The operating system is
  /// told to fetch `upcoming` meanwhile.
  void insert(const cryo::Dataset& data, ImageBatch batch, ImageBatch upcoming,
              const std::vector<Sums>& sums, std::size_t slot);

 private:
  runtime::Job& job_;
  Problem& problem_;
  int batch_size_;
  Inserter inserter_;
  /// By slot. They are made as late as possible: pinning then overlaps earlier batches.
  std::deque<BatchBuffers> buffers_;
};

}  // namespace asterism::fourier
