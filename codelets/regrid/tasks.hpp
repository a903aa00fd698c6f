#pragma once

#include <optional>

#include "codelets/regrid/scatter.hpp"
#include "runtime/tasks/task.hpp"

// Each holds its kernel's arguments with their pointers left empty.

namespace asterism::regrid {

using runtime::Access;
using runtime::Ref;

/// The arrays of a LayerSlab, as a task holds them.
struct SlabRefs {
  Ref<double> signal;
  Ref<std::uint32_t> counts;
};

/// The arrays of a PixelSampling and the turns, as a task holds them.
struct SamplingRefs {
  Ref<float> columns;
  Ref<SampleRow> rows;
  Ref<std::uint8_t> mask;
  Ref<ScaledTurn> turns;
};

/// The task that adds a batch of frames to a slab.
struct ScatterTask {
  static constexpr runtime::Codelet codelet{
      .name = "regrid_scatter", .version = 1, .unit = "sample", .has_variants = true};

  SamplingRefs sampling;
  /// From the task's first row on. Without one, the job must keep to the dynamic variant.
  const SpherePoint* table;
  Ref<std::byte> pixels;
  std::size_t first_byte;
  SlabRefs slab;
  Ref<double> left_out;
  Scattering shape;

  [[nodiscard]] std::vector<Access> accesses() const {
    return {reads(sampling.columns),
            reads(sampling.rows),
            reads(sampling.mask),
            reads(sampling.turns),
            reads(pixels),
            accumulates(left_out),
            shape.clears ? writes(slab.signal) : accumulates(slab.signal),
            shape.clears ? writes(slab.counts) : accumulates(slab.counts)};
  }

  /// A pixel costs about as much as this many samples, however few it has.
  [[nodiscard]] double work() const {
    constexpr double least_samples = 64;
    const PixelSampling& s = shape.sampling;
    return (least_samples + s.per_side * s.per_side * s.turns) * s.width * greater(shape.rows, 1) *
           shape.frames;
  }

  [[nodiscard]] Scattering bind(const runtime::TaskBuffers& arrays) const {
    Scattering bound = shape;
    bound.sampling.columns = arrays[sampling.columns];
    bound.sampling.rows = arrays[sampling.rows];
    bound.sampling.mask = arrays[sampling.mask];
    bound.turns = arrays[sampling.turns];
    bound.pixels = arrays[pixels] + first_byte;
    bound.left_out = arrays[left_out];
    bound.slab.signal = arrays[slab.signal];
    bound.slab.counts = arrays[slab.counts];
    return bound;
  }

  void run(const runtime::CpuContext& on) const {
    scatter(bind(on.arrays), on.variant == runtime::Variant::lookup ? table : nullptr, on.team);
  }
  void run(const runtime::CudaContext& on) const { scatter(bind(on.arrays), on.worker); }
};

/// The task that turns some of a slab's sums into means.
struct AverageTask {
  static constexpr runtime::Codelet codelet{"regrid_average", 1, "voxel"};

  SlabRefs slab;
  Ref<float> means;
  Ref<std::uint32_t> counts;
  Averaging shape;

  [[nodiscard]] std::vector<Access> accesses() const {
    return {reads(slab.signal), reads(slab.counts), writes(means), writes(counts)};
  }
  [[nodiscard]] double work() const { return static_cast<double>(shape.count); }

  [[nodiscard]] Averaging bind(const runtime::TaskBuffers& arrays) const {
    Averaging bound = shape;
    bound.slab.signal = arrays[slab.signal];
    bound.slab.counts = arrays[slab.counts];
    bound.means = arrays[means];
    bound.counts = arrays[counts];
    return bound;
  }

  void run(const runtime::CpuContext& on) const { average(bind(on.arrays), on.team); }
  void run(const runtime::CudaContext& on) const { average(bind(on.arrays), on.worker); }
};

}  // namespace asterism::regrid
