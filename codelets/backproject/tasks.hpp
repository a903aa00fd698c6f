#pragma once

#include "codelets/backproject/cone.hpp"
#include "codelets/backproject/gridding.hpp"
#include "runtime/tasks/job.hpp"

// Each holds its kernel's arguments with their pointers left empty.

namespace asterism::backproject {

using runtime::Access;
using runtime::Codelet;
using runtime::CpuContext;
using runtime::CudaContext;
using runtime::Ref;

/// The task that filters a block of views.
struct FilterTask {
  static constexpr Codelet codelet{"backproject_filter", 1, "padded pixel"};

  Ref<float> lines;
  Ref<float> view_weights;
  int first_view;
  Ref<float> column_weights;
  Ref<float> response;
  Ref<float> filtered;
  Filtering shape;

  [[nodiscard]] std::vector<Access> accesses() const {
    return {reads(lines), reads(view_weights), reads(column_weights), reads(response),
            writes(filtered)};
  }

  [[nodiscard]] double work() const {
    return 1.0 * shape.layout.views * shape.layout.rows *
           std::max(shape.length, shape.extended_width);
  }

  [[nodiscard]] Filtering bind(const runtime::TaskBuffers& arrays) const {
    Filtering bound = shape;
    bound.lines.values = arrays[lines];
    bound.view_weights = arrays[view_weights] + first_view;
    bound.column_weights = arrays[column_weights];
    bound.response = arrays[response];
    bound.filtered = arrays[filtered];
    return bound;
  }

  void run(const CpuContext& on) const { filter_rows(bind(on.arrays), on.team); }
  void run(const CudaContext& on) const { filter_rows(bind(on.arrays), on.worker); }
};

/// The arguments that all kinds of backprojection task share: a block of views, and a slab.
struct ProjectionTarget {
  Ref<float> filtered;
  /// Of the slab, in a grouped layout.
  int first_group;
  Ref<SinCos> views;
  int first_view;
  Ref<float> voxels;
  Backprojection shape;

  [[nodiscard]] std::vector<Access> accesses() const {
    return {reads(filtered), reads(views), shape.adds ? accumulates(voxels) : writes(voxels)};
  }

  [[nodiscard]] double work() const {
    const VoxelBox& box = shape.box;
    const int depth =
        shape.layout.is_grouped ? divide_up(box.z.count, slice_group) * slice_group : box.z.count;
    return 1.0 * shape.layout.views * box.x.count * box.y.count * depth;
  }

  [[nodiscard]] Backprojection bind(const runtime::TaskBuffers& arrays) const {
    Backprojection bound = shape;
    bound.filtered =
        arrays[filtered] + (shape.layout.is_grouped ? shape.layout.start_of(0, first_group) : 0);
    bound.views = arrays[views] + first_view;
    bound.voxels = arrays[voxels];
    return bound;
  }
};

constexpr const char* name_of(Kernel kernel) {
  if (kernel == Kernel::tomography) return "backproject_tomography";
  return kernel == Kernel::laminography ? "backproject_laminography" : "backproject_general";
}

/// The task that backprojects a block of views into a slab.
template <Kernel kernel>
struct ProjectTask : ProjectionTarget {
  static constexpr Codelet codelet{name_of(kernel), 1, "update", true};

  void run(const CpuContext& on) const {
    project_back(kernel, bind(on.arrays), on.variant == runtime::Variant::lookup, on.team);
  }

  void run(const CudaContext& on) const {
    if constexpr (kernel == Kernel::tomography) {
      project_slices_back(bind(on.arrays), on.worker);
    } else {
      project_tilted_back(bind(on.arrays), on.worker);
    }
  }
};

/// The task that adds a block of views to a slab by the Fourier method.
struct GriddingTask {
  static constexpr Codelet codelet{"backproject_fourier", 1, "point"};

  ProjectionTarget target;
  GriddingSizes sizes;
  Ref<float> corrections;
  Ref<GroupValues> scratch;

  /// The terms and the cells of the grid, for whole groups of slices.
  static double work_of(const GriddingSizes& sizes, int views, int slices) {
    return static_cast<double>(sizes.scratch_size(views)) * divide_up(slices, slice_group) *
           slice_group;
  }

  [[nodiscard]] std::vector<Access> accesses() const {
    std::vector<Access> all = target.accesses();
    all.insert(all.end(), {reads(corrections), writes(scratch)});
    return all;
  }
  [[nodiscard]] double work() const {
    return work_of(sizes, target.shape.layout.views, target.shape.box.z.count);
  }
  [[nodiscard]] Gridding bind(const runtime::TaskBuffers& arrays) const {
    return {target.bind(arrays), sizes, arrays[corrections], arrays[scratch]};
  }
  void run(const CpuContext& on) const { grid_back(bind(on.arrays), on.team); }
  void run(const CudaContext& on) const { grid_back(bind(on.arrays), on.worker); }
};

/// The task that weighs the pixels of a block of views that are given as vectors.
struct ConeWeightingTask {
  static constexpr Codelet codelet{"backproject_weigh", 1, "pixel"};

  Ref<float> lines;
  Ref<WeightedView> views;
  int first_view;
  ConeWeighting shape;

  [[nodiscard]] std::vector<Access> accesses() const { return {reads(views), updates(lines)}; }
  [[nodiscard]] double work() const {
    return 1.0 * shape.lines.views * shape.lines.kept * shape.lines.width;
  }
  [[nodiscard]] ConeWeighting bind(const runtime::TaskBuffers& arrays) const {
    ConeWeighting bound = shape;
    bound.lines.values = arrays[lines];
    bound.views = arrays[views] + first_view;
    return bound;
  }
  void run(const CpuContext& on) const { weigh_cone(bind(on.arrays), on.team); }
  void run(const CudaContext& on) const { weigh_cone(bind(on.arrays), on.worker); }
};

/// The task that backprojects such a block into a slab.
template <Kernel kernel>
struct ConeTask {
  static constexpr Codelet codelet{
      kernel == Kernel::cone ? "backproject_cone" : "backproject_vectors", 1, "update"};

  ProjectionTarget target;
  Ref<projector::PixelMap> maps;
  bool is_fan;
  float magnification;

  [[nodiscard]] std::vector<Access> accesses() const {
    std::vector<Access> all = target.accesses();
    all.push_back(reads(maps));
    return all;
  }
  [[nodiscard]] double work() const { return target.work(); }
  [[nodiscard]] ConeBackprojection bind(const runtime::TaskBuffers& arrays) const {
    return {target.bind(arrays), arrays[maps] + target.first_view, is_fan, kernel == Kernel::cone,
            magnification};
  }
  void run(const CpuContext& on) const { project_cone_back(bind(on.arrays), on.team); }
  void run(const CudaContext& on) const { project_cone_back(bind(on.arrays), on.worker); }
};

/// The task that copies some slices of a slab to an array of their own. A slab that is held for a
/// long pass is not worth pinning, and without that it would leave a GPU at a tenth of the bus's
/// speed, with the GPU idle meanwhile. Its slices go through a few small pinned arrays instead.
struct CopyTask {
  static constexpr Codelet codelet{"backproject_copy", 1, "voxel"};

  Ref<float> from;
  std::size_t first;
  std::size_t count;
  Ref<float> to;

  [[nodiscard]] std::vector<Access> accesses() const { return {reads(from), writes(to)}; }
  [[nodiscard]] double work() const { return static_cast<double>(count); }

  void run(const CpuContext& on) const {
    constexpr std::size_t part = 65536;
    on.team.share(divide_up(count, part), [&](std::size_t i) {
      std::copy_n(on.arrays[from] + first + i * part, std::min(part, count - i * part),
                  on.arrays[to] + i * part);
    });
  }

  void run(const CudaContext& on) const {
    copy_voxels(on.arrays[from] + first, count, on.arrays[to], on.worker);
  }
};

inline const Codelet& codelet_of(Kernel kernel) {
  if (kernel == Kernel::gridding) return GriddingTask::codelet;
  if (kernel == Kernel::cone) return ConeTask<Kernel::cone>::codelet;
  if (kernel == Kernel::vectors) return ConeTask<Kernel::vectors>::codelet;
  if (kernel == Kernel::tomography) return ProjectTask<Kernel::tomography>::codelet;
  return kernel == Kernel::laminography ? ProjectTask<Kernel::laminography>::codelet
                                        : ProjectTask<Kernel::general>::codelet;
}

/// For `cone` and `vectors`.
inline void submit_cone(runtime::Job& job, Kernel kernel, const ProjectionTarget& target,
                        Ref<projector::PixelMap> maps, bool is_fan, float magnification) {
  if (kernel == Kernel::cone)
    return job.submit(ConeTask<Kernel::cone>{target, maps, is_fan, magnification});
  job.submit(ConeTask<Kernel::vectors>{target, maps, is_fan, magnification});
}

/// For the first three kernels.
inline void submit_projection(runtime::Job& job, Kernel kernel, const ProjectionTarget& target) {
  if (kernel == Kernel::tomography) return job.submit(ProjectTask<Kernel::tomography>{target});
  if (kernel == Kernel::laminography) return job.submit(ProjectTask<Kernel::laminography>{target});
  job.submit(ProjectTask<Kernel::general>{target});
}

}  // namespace asterism::backproject
