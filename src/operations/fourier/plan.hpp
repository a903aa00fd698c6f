#pragma once

#include "operations/fourier/problem.hpp"

namespace asterism::fourier {

/// Enough particles of a stream that the machine alone decides the size of a batch.
inline constexpr int planned_particles = 1 << 16;

/// The division of a Fourier reconstruction into batches and slabs that suit a machine.
struct Plan {
  int batch_size;
  int batches_in_flight;
  /// What a rank takes at a time: one batch or, for sums that do not fit the GPUs, many.
  int images_at_once;
  int slabs;
  /// The bytes of sums that the GPUs hold at a time; infinite if they hold all.
  double room_for_sums;
  /// Slabs that have to leave a GPU, if only during the inversion, are pinned for it.
  runtime::Memory slab_memory;
};

/// Refuses what does not fit in host memory even with the smallest batches.
void check_memory(const runtime::Engine& engine, const Problem& problem);

Plan make_plan(runtime::Run& run, const Problem& problem);

}  // namespace asterism::fourier
