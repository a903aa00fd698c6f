#pragma once

#include "codelets/regrid/scatter.hpp"
#include "runtime/tasks/task.hpp"

// Each holds its kernel's arguments with their pointers left empty.

namespace asterism::regrid {

using runtime::Access;
using runtime::Ref;

/// The arrays of a LayerSlab, as a task holds them. The last may be empty.
struct SlabRefs {
  Ref<double> signal;
  Ref<std::uint32_t> counts;
  Ref<double> normalisation{};

  /// Adds these to a task's other accesses, and leaves out those that are empty.
  [[nodiscard]] std::vector<Access> beside(std::vector<Access> all, runtime::Mode mode) const {
    all.insert(all.end(),
               {{signal.handle, mode}, {counts.handle, mode}, {normalisation.handle, mode}});
    std::erase_if(all, [](const Access& access) { return access.handle == nullptr; });
    return all;
  }

  void bind(const runtime::TaskBuffers& arrays, LayerSlab& slab) const {
    slab.signal = arrays[signal];
    slab.counts = arrays[counts];
    slab.normalisation = normalisation.handle != nullptr ? arrays[normalisation] : nullptr;
  }
};

/// A Scattering and its arrays, as a task holds them. The two corrections may be empty.
struct ScatteringRefs {
  Ref<std::byte> pixels;
  std::size_t first_byte;
  Ref<std::uint8_t> mask;
  Ref<DarkAndFlat> darks_and_flats;
  Ref<double> monitors;
  SlabRefs slab;
  Ref<double> left_out;
  Scattering shape;

  [[nodiscard]] std::vector<Access> beside(std::vector<Access> all) const {
    all.insert(all.end(), {reads(mask), reads(darks_and_flats), reads(monitors), reads(pixels),
                           accumulates(left_out)});
    return slab.beside(std::move(all),
                       shape.clears ? runtime::Mode::write : runtime::Mode::accumulate);
  }

  [[nodiscard]] Scattering bind(const runtime::TaskBuffers& arrays) const {
    Scattering bound = shape;
    bound.pixels = arrays[pixels] + first_byte;
    bound.mask = arrays[mask];
    if (darks_and_flats.handle != nullptr) bound.darks_and_flats = arrays[darks_and_flats];
    if (monitors.handle != nullptr) bound.monitors = arrays[monitors];
    bound.left_out = arrays[left_out];
    slab.bind(arrays, bound.slab);
    return bound;
  }
};

/// Of either scattering task. A pixel costs about as much as 64 samples, however few it has.
inline double scattering_work(const Scattering& shape, int per_side, int turns) {
  constexpr double least_samples = 64;
  return (least_samples + per_side * per_side * turns) * shape.width * greater(shape.rows, 1) *
         shape.frames;
}

/// The task that adds a batch of frames to a slab, if the detector is square to the beam.
struct ScatterTask {
  static constexpr runtime::Codelet codelet{
      .name = "regrid_scatter", .version = 1, .unit = "sample", .has_variants = true};

  ScatteringRefs batch;
  Ref<float> columns;
  Ref<SampleRow> rows;
  Ref<ScaledTurn> turns;
  /// From the task's first row on. Without one, the job must keep to the dynamic variant.
  const SpherePoint* table;
  PixelSampling sampling;

  [[nodiscard]] std::vector<Access> accesses() const {
    return batch.beside({reads(columns), reads(rows), reads(turns)});
  }
  [[nodiscard]] double work() const {
    return scattering_work(batch.shape, sampling.per_side, sampling.turns);
  }

  [[nodiscard]] PixelSampling bind(const runtime::TaskBuffers& arrays) const {
    PixelSampling bound = sampling;
    bound.columns = arrays[columns];
    bound.rows = arrays[rows];
    bound.turns_of_frames = arrays[turns];
    return bound;
  }

  void run(const runtime::CpuContext& on) const {
    scatter(batch.bind(on.arrays), bind(on.arrays),
            on.variant == runtime::Variant::lookup ? table : nullptr, on.team);
  }
  void run(const runtime::CudaContext& on) const {
    scatter(batch.bind(on.arrays), bind(on.arrays), on.worker);
  }
};

/// The same task for any geometry.
struct GeneralScatterTask {
  static constexpr runtime::Codelet codelet{"regrid_scatter_general", 1, "sample"};

  ScatteringRefs batch;
  Ref<RayOffset> corners;
  Ref<GeneralTurn> turns;
  GeneralSampling sampling;

  [[nodiscard]] std::vector<Access> accesses() const {
    return batch.beside({reads(corners), reads(turns)});
  }
  [[nodiscard]] double work() const {
    return scattering_work(batch.shape, sampling.per_side, sampling.turns);
  }

  [[nodiscard]] GeneralSampling bind(const runtime::TaskBuffers& arrays) const {
    GeneralSampling bound = sampling;
    bound.corners = arrays[corners];
    bound.turns_of_frames = arrays[turns];
    return bound;
  }

  void run(const runtime::CpuContext& on) const {
    scatter(batch.bind(on.arrays), bind(on.arrays), on.team);
  }
  void run(const runtime::CudaContext& on) const {
    scatter(batch.bind(on.arrays), bind(on.arrays), on.worker);
  }
};

/// The task that turns some of a slab's sums into means.
struct AverageTask {
  static constexpr runtime::Codelet codelet{"regrid_average", 1, "voxel"};

  SlabRefs slab;
  Ref<float> means;
  Ref<std::uint32_t> counts;
  Averaging shape;

  [[nodiscard]] std::vector<Access> accesses() const {
    return slab.beside({writes(means), writes(counts)}, runtime::Mode::read);
  }
  [[nodiscard]] double work() const { return static_cast<double>(shape.count); }

  [[nodiscard]] Averaging bind(const runtime::TaskBuffers& arrays) const {
    Averaging bound = shape;
    slab.bind(arrays, bound.slab);
    bound.means = arrays[means];
    bound.counts = arrays[counts];
    return bound;
  }

  void run(const runtime::CpuContext& on) const { average(bind(on.arrays), on.team); }
  void run(const runtime::CudaContext& on) const { average(bind(on.arrays), on.worker); }
};

}  // namespace asterism::regrid
