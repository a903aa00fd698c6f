#pragma once

#include <vector>

#include "codelets/fourier/inversion/invert.hpp"
#include "codelets/fourier/inversion/sums.hpp"
#include "runtime/tasks/task.hpp"

// The tasks that start a volume and turn it into a map.

namespace asterism::fourier {

using runtime::Access;
using runtime::Codelet;
using runtime::CpuContext;
using runtime::CudaContext;
using runtime::Ref;

/// The slabs of a whole volume, for tasks that read across them.
template <class T>
struct AcrossSlabs {
  struct Layer {
    std::size_t slab;
    std::size_t offset;
  };
  std::vector<Ref<T>> slabs;
  std::vector<Layer> layers;

  [[nodiscard]] std::vector<Access> read_with(std::vector<Access> others) const {
    for (const Ref<T>& slab : slabs) others.push_back(reads(slab));
    return others;
  }

  [[nodiscard]] LayerPointers<T> bind(const runtime::TaskBuffers& arrays) const {
    LayerPointers<T> pointers{};
    for (std::size_t i = 0; i < layers.size(); ++i) {
      pointers.of[i] = arrays[slabs[layers[i].slab]] + layers[i].offset;
    }
    return pointers;
  }
};

/// The task that sets a slab's sums to zero.
struct ClearTask {
  static constexpr Codelet codelet{"fourier_clear", 1, "voxel"};

  Ref<Brick> bricks;
  int count;

  [[nodiscard]] std::vector<Access> accesses() const { return {writes(bricks)}; }
  [[nodiscard]] double work() const { return 1.0 * count * brick_voxels; }
  void run(const CpuContext& on) const { clear_bricks(on.arrays[bricks], count, on.team); }
  void run(const CudaContext& on) const { clear_bricks(on.arrays[bricks], count, on.worker); }
};

/// The task that fills a slab with the sum of some copies of a volume.
struct SuperposeTask {
  static constexpr Codelet codelet{"fourier_superpose", 1, "voxel read"};

  AcrossSlabs<Brick> source;
  Ref<BrickRow> rows;
  int half_layers;
  Ref<SymmetryOp> copies;
  int copy_count;
  /// An interpolated copy counts as several reads.
  double reads_per_voxel;
  float radius;
  Ref<Index3> origins;
  Ref<Brick> bricks;
  int brick_count;

  [[nodiscard]] std::vector<Access> accesses() const {
    return source.read_with({reads(rows), reads(copies), reads(origins), writes(bricks)});
  }

  [[nodiscard]] double work() const { return reads_per_voxel * brick_count * brick_voxels; }

  [[nodiscard]] Superposition bind(const runtime::TaskBuffers& arrays) const {
    return {source.bind(arrays),
            {arrays[rows], half_layers},
            arrays[copies],
            copy_count,
            radius,
            arrays[origins],
            brick_count,
            arrays[bricks]};
  }

  void run(const CpuContext& on) const { superpose(bind(on.arrays), on.team); }
  void run(const CudaContext& on) const { superpose(bind(on.arrays), on.worker); }
};

/// The task that adds a slab's weights to the totals of their rings.
struct SurveyTask {
  static constexpr Codelet codelet{"fourier_survey", 1, "voxel"};

  Ref<Brick> bricks;
  Ref<Index3> origins;
  int brick_count;
  Rings rings;
  Ref<RingTotal> totals;

  [[nodiscard]] std::vector<Access> accesses() const {
    return {reads(bricks), reads(origins), updates(totals)};
  }

  [[nodiscard]] double work() const { return 1.0 * brick_count * brick_voxels; }

  [[nodiscard]] RingSurvey bind(const runtime::TaskBuffers& arrays) const {
    return {arrays[bricks], arrays[origins], brick_count, rings, arrays[totals]};
  }

  void run(const CpuContext& on) const { survey_rings(bind(on.arrays), on.team); }
  void run(const CudaContext& on) const { survey_rings(bind(on.arrays), on.worker); }
};

/// The task that runs PassY on a slab.
struct InvertYTask {
  static constexpr Codelet codelet{"fourier_invert_y", 1, "point"};

  /// One slab, or the same slab of two half sets.
  std::vector<Ref<Brick>> bricks;
  Ref<BrickRow> rows;
  Ref<Divisor> divisors;
  Ref<Complex> planes;
  /// With its pointers left empty.
  PassY shape;

  [[nodiscard]] std::vector<Access> accesses() const {
    std::vector<Access> all = {reads(rows), reads(divisors), writes(planes)};
    for (const Ref<Brick>& slab : bricks) all.push_back(reads(slab));
    return all;
  }

  [[nodiscard]] double work() const {
    return 1.0 * shape.outer() * shape.inner() * shape.boxes.padded_box;
  }

  [[nodiscard]] PassY bind(const runtime::TaskBuffers& arrays) const {
    PassY pass = shape;
    pass.bricks = arrays[bricks[0]];
    pass.other_bricks = bricks.size() > 1 ? arrays[bricks[1]] : nullptr;
    pass.grid.rows = arrays[rows];
    pass.quotient.divisors = arrays[divisors];
    pass.planes = arrays[planes];
    return pass;
  }

  void run(const CpuContext& on) const { invert(bind(on.arrays), on.team); }
  void run(const CudaContext& on) const { invert(bind(on.arrays), on.worker); }
};

/// The task that runs PassZ for a band.
struct InvertZTask {
  static constexpr Codelet codelet{"fourier_invert_z", 1, "point"};

  AcrossSlabs<Complex> planes;
  Ref<Complex> band;
  Boxes boxes;
  int first_y;
  int height;

  [[nodiscard]] std::vector<Access> accesses() const { return planes.read_with({writes(band)}); }
  [[nodiscard]] double work() const { return 1.0 * height * boxes.columns() * boxes.padded_box; }

  [[nodiscard]] PassZ bind(const runtime::TaskBuffers& arrays) const {
    return {boxes,  planes.bind(arrays), static_cast<int>(planes.layers.size() / 2), first_y,
            height, arrays[band]};
  }

  void run(const CpuContext& on) const { invert(bind(on.arrays), on.team); }
  void run(const CudaContext& on) const { invert(bind(on.arrays), on.worker); }
};

/// The task that runs PassX on a band.
struct InvertXTask {
  static constexpr Codelet codelet{"fourier_invert_x", 1, "point"};

  Ref<Complex> band;
  Ref<float> values;
  Boxes boxes;
  int height;

  [[nodiscard]] std::vector<Access> accesses() const { return {reads(band), writes(values)}; }
  [[nodiscard]] double work() const { return 1.0 * height * boxes.box * boxes.padded_box; }

  [[nodiscard]] PassX bind(const runtime::TaskBuffers& arrays) const {
    return {boxes, arrays[band], height, arrays[values]};
  }

  void run(const CpuContext& on) const { invert(bind(on.arrays), on.team); }
  void run(const CudaContext& on) const { invert(bind(on.arrays), on.worker); }
};

}  // namespace asterism::fourier
