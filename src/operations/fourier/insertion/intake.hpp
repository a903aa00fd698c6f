#pragma once

#include "cryo/particles/image_screen.hpp"
#include "operations/fourier/insertion/inserter.hpp"
#include "operations/fourier/plan.hpp"
#include "pipeline/batch_limiter.hpp"

namespace asterism::fourier {

using ImageBatch = std::span<io::ParticleImage>;

/// Into the order of the files, whatever that of the rows. It is the same for every plan.
void sort_particles(ImageBatch particles, const SpectrumSampling& sampling);

/// Sorts and cuts up the particles. A batch has one grid, and within it the particles of the first
/// half come first. For several ranks the last batches are smaller, so that all end together.
std::vector<ImageBatch> make_batches(ImageBatch particles, const Demand& demand, int batch_size,
                                     int ranks);

/// Takes batches from their images into the sums, a bounded number at a time.
class Intake {
 public:
  /// `sums` has one entry, or one for each half.
  Intake(const FourierVolume& volume, const std::vector<Sums>& sums, const Demand& demand,
         const Plan& plan, ImageScreen& screen, std::size_t images, const RunOptions& run);

  void make_room() { limiter_.make_room(); }

  /// The operating system is told to fetch `upcoming` meanwhile.
  void insert(const Dataset& data, ImageBatch batch, ImageBatch upcoming = {});

  void drain() { limiter_.drain(); }

 private:
  runtime::Job& job_;
  const std::vector<Sums>& sums_;
  const SpectrumSampling& sampling_;
  ImageScreen& screen_;
  Inserter inserter_;
  pipeline::BatchLimiter<BatchBuffers> limiter_;
};

}  // namespace asterism::fourier
