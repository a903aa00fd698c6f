#pragma once

#include <cmath>

#include "codelets/fourier/insertion/insert.hpp"
#include "codelets/fourier/spectra/beams.hpp"
#include "codelets/fourier/spectra/transform.hpp"
#include "runtime/tasks/task.hpp"

// The tasks that each batch of images goes through.

namespace asterism::fourier {

using runtime::Access;
using runtime::Codelet;
using runtime::CpuContext;
using runtime::CudaContext;
using runtime::Ref;

/// The task that turns a batch of images into weighted spectra.
struct TransformTask {
  static constexpr Codelet codelet{"fourier_transform", 1, "padded pixel"};

  Ref<float> images;
  Ref<Filter> filters;
  Ref<Sample> spectra;
  /// With its pointers left empty.
  Transform shape;

  [[nodiscard]] std::vector<Access> accesses() const {
    return {reads(images), reads(filters), writes(spectra)};
  }

  [[nodiscard]] double work() const {
    return 1.0 * shape.count * shape.spectra_per_image * shape.padded_box * shape.padded_box;
  }

  [[nodiscard]] Transform bind(const runtime::TaskBuffers& arrays) const {
    Transform transform = shape;
    transform.images = arrays[images];
    transform.filters = arrays[filters];
    transform.spectra = arrays[spectra];
    return transform;
  }

  void run(const CpuContext& on) const { transform_images(bind(on.arrays), on.team); }
  void run(const CudaContext& on) const { transform_images(bind(on.arrays), on.worker); }
};

/// The task that turns each image of a batch into the spectra of its two masked beams.
struct SplitBeamsTask {
  static constexpr Codelet codelet{
      .name = "fourier_split_beams", .version = 1, .unit = "padded pixel", .has_cuda = false};

  TransformTask transform;
  BeamMask mask;

  [[nodiscard]] std::vector<Access> accesses() const { return transform.accesses(); }
  [[nodiscard]] double work() const { return transform.work() * mask.sectors; }
  void run(const CpuContext& on) const { split_beams(transform.bind(on.arrays), mask, on.team); }
};

/// The arguments that the insertion tasks share: some views of a batch, and a slab.
struct InsertionTarget {
  Ref<Sample> spectra;
  SpectrumLayout layout;
  Ref<SliceAxes> views;
  Ref<Surface> surfaces;
  int first_view;
  int view_count;
  Ref<BrickPart> shares;
  int share_count;
  Ref<Brick> bricks;
  int brick_count;
  /// The area, in voxels, that the slab has in common with an average plane.
  double cross_section;

  [[nodiscard]] std::vector<Access> accesses() const {
    return {reads(spectra), reads(views), reads(surfaces), reads(shares), accumulates(bricks)};
  }

  /// In voxels that the views reach. Carrying a voxel of a brick that they touch to and from memory
  /// costs a fraction. A plane touches a layer of bricks that is about 1.5 of them thick.
  [[nodiscard]] double work(double thickness) const {
    const double voxels = 1.0 * brick_count * brick_voxels;
    const double touches = view_count * cross_section * (1.5 * brick_edge + thickness) / voxels;
    return view_count * cross_section * thickness + 0.25 * voxels * (1 - std::exp(-touches));
  }

  [[nodiscard]] Insertion bind(const runtime::TaskBuffers& arrays) const {
    return {arrays[spectra],
            layout,
            arrays[views] + first_view,
            arrays[surfaces] + first_view,
            view_count,
            arrays[shares],
            share_count,
            arrays[bricks]};
  }
};

/// The task that inserts views into a slab with a Kaiser-Bessel blob.
struct BlobInsertTask {
  static constexpr Codelet codelet{"fourier_insert", 1, "voxel", true};

  InsertionTarget target;
  BlobPolynomial blob;
  /// Only the CPU reads the table, so it needs no handle. It outlives the job.
  const float* table;
  bool is_plain;

  [[nodiscard]] std::vector<Access> accesses() const { return target.accesses(); }

  [[nodiscard]] double work() const {
    return target.work(2 * blob.radius * std::pow(target.layout.stencil / 4, 2));
  }

  void run(const CpuContext& on) const {
    if (on.variant == runtime::Variant::lookup) {
      insert_blob_lookup(target.bind(on.arrays), blob.radius, table, on.team);
    } else {
      insert_blob_dynamic(target.bind(on.arrays), blob, on.team);
    }
  }

  void run(const CudaContext& on) const {
    insert_blob(target.bind(on.arrays), blob, is_plain, on.worker);
  }
};

/// The same task for blobs that need a long series. They rank the variants differently, so they
/// have their own model.
struct SeriesBlobInsertTask : BlobInsertTask {
  static constexpr Codelet codelet{"fourier_insert_series", 1, "voxel", true};
};

/// The task that inserts views into a slab with trilinear weights.
struct TrilinearInsertTask {
  static constexpr Codelet codelet{"fourier_insert_trilinear", 1, "voxel"};

  InsertionTarget target;

  [[nodiscard]] std::vector<Access> accesses() const { return target.accesses(); }
  [[nodiscard]] double work() const { return target.work(1); }
  void run(const CpuContext& on) const { insert_trilinear(target.bind(on.arrays), on.team); }
  void run(const CudaContext& on) const { insert_trilinear(target.bind(on.arrays), on.worker); }
};

/// The task that inserts views into a slab by nearest voxels.
struct NearestInsertTask {
  static constexpr Codelet codelet{"fourier_insert_nearest", 1, "voxel"};

  InsertionTarget target;

  [[nodiscard]] std::vector<Access> accesses() const { return target.accesses(); }
  [[nodiscard]] double work() const { return target.work(1); }
  void run(const CpuContext& on) const { insert_nearest(target.bind(on.arrays), on.team); }
  void run(const CudaContext& on) const { insert_nearest(target.bind(on.arrays), on.worker); }
};

}  // namespace asterism::fourier
