#pragma once

#include "operations/fourier/insertion/sampling.hpp"
#include "runtime/run/resources.hpp"

namespace asterism::fourier {

/// What a reconstruction has to hold, whatever the machine.
struct Demand {
  const FourierOptions& options;
  const MapGeometry& geometry;
  const SpectrumSampling& sampling;
  std::size_t particles;
  bool superposes;

  /// The most that any one image takes.
  [[nodiscard]] std::size_t pixels_per_image() const;
  [[nodiscard]] std::size_t samples_per_image() const;
};

/// How the work is cut up for a machine.
struct Plan {
  int batch_size;
  int batches_in_flight;
  int slabs;
  /// Slabs that do not all fit a GPU cross the bus again and again, and are pinned for it.
  runtime::Memory slab_memory;
};

/// Refuses what does not fit in host memory even with the smallest batches.
void check_memory(const runtime::Engine& engine, const Demand& demand);

Plan make_plan(const runtime::Resources& resources, const Demand& demand);

}  // namespace asterism::fourier
