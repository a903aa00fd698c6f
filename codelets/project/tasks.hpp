#pragma once

// Each holds its kernel's arguments with their pointers left empty.

#include "codelets/project/slices.hpp"
#include "runtime/tasks/task.hpp"

namespace asterism::project {

/// The task that makes a map's spectrum, or its adjoint.
struct MapTransformTask {
  static constexpr runtime::Codelet codelet{"project_spectrum", 1, "sample"};

  runtime::Ref<float> voxels;
  runtime::Ref<Complex> spectrum;
  MapTransform shape;

  [[nodiscard]] std::vector<runtime::Access> accesses() const {
    if (shape.is_adjoint) return {updates(spectrum), writes(voxels)};
    return {reads(voxels), writes(spectrum)};
  }
  [[nodiscard]] double work() const {
    return 1.0 * shape.spectrum.padded_box() *
           (shape.count_lines(0) + shape.count_lines(1) + shape.count_lines(2));
  }
  [[nodiscard]] MapTransform bind(const runtime::TaskBuffers& arrays) const {
    MapTransform bound = shape;
    bound.voxels = arrays[voxels];
    bound.spectrum.values = arrays[spectrum];
    return bound;
  }
  void run(const runtime::CpuContext& on) const { transform_map(bind(on.arrays), on.team); }
  void run(const runtime::CudaContext& on) const { transform_map(bind(on.arrays), on.worker); }
};

/// What a projection and its adjoint are given.
struct SlicedBatch {
  runtime::Ref<Complex> spectrum;
  runtime::Ref<CentralSlice> slices;
  runtime::Ref<float> images;
  Slicing shape;

  [[nodiscard]] double work() const { return 1.0 * shape.count * shape.box * shape.box; }
  [[nodiscard]] Slicing bind(const runtime::TaskBuffers& arrays) const {
    Slicing bound = shape;
    bound.spectrum.values = arrays[spectrum];
    bound.slices = arrays[slices];
    bound.images = arrays[images];
    return bound;
  }
};

/// The task that makes the projections of a batch.
struct ProjectSlicesTask : SlicedBatch {
  static constexpr runtime::Codelet codelet{"project_slices", 1, "pixel"};

  [[nodiscard]] std::vector<runtime::Access> accesses() const {
    return {reads(spectrum), reads(slices), shape.updates ? updates(images) : writes(images)};
  }
  void run(const runtime::CpuContext& on) const { project_slices(bind(on.arrays), on.team); }
  void run(const runtime::CudaContext& on) const { project_slices(bind(on.arrays), on.worker); }
};

/// The task of its adjoint.
struct InsertSlicesTask : SlicedBatch {
  static constexpr runtime::Codelet codelet{"project_adjoint", 1, "pixel"};

  [[nodiscard]] std::vector<runtime::Access> accesses() const {
    return {reads(images), reads(slices), shape.updates ? updates(spectrum) : writes(spectrum)};
  }
  void run(const runtime::CpuContext& on) const { insert_slices(bind(on.arrays), on.team); }
  void run(const runtime::CudaContext& on) const { insert_slices(bind(on.arrays), on.worker); }
};

}  // namespace asterism::project
