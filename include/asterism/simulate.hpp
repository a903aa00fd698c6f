#pragma once

#include <cstdint>
#include <filesystem>

#include "asterism/runtime.hpp"

namespace asterism {

struct ParticleSimulation {
  /// NAME.star. The images go to NAME.mrcs, or to numbered stacks if there are over 10,000, and
  /// the phantom to NAME_truth.mrc.
  std::filesystem::path output;
  int count = 1000;
  int box = 64;
  /// In Å.
  double pixel_size = 2;
  bool ctf = true;
  /// The largest shift along each axis, in pixels.
  double max_shift = 3;
  /// The noise's standard deviation over the signal's.
  double noise = 0.5;
  std::uint64_t seed = 1;
};

/// Writes exact projections of a phantom of Gaussians, at random poses, as a RELION 3.1 data set.
void simulate_particles(Runtime& runtime, const ParticleSimulation& simulation,
                        const RunOptions& run = {});

}  // namespace asterism
