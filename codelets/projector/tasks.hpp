#pragma once

// Each holds its kernel's arguments with their pointers left empty.

#include <array>
#include <vector>

#include "codelets/projector/rays.hpp"
#include "runtime/tasks/task.hpp"

namespace asterism::projector {

/// What both projections are given: a block of views with its tables, and a slab.
struct BlockAndSlab {
  runtime::Ref<ViewLines> lines;
  runtime::Ref<ColumnRays> rays;
  runtime::Ref<float> pixels;
  runtime::Ref<float> voxels;
  Projecting shape;

  [[nodiscard]] Projecting bind(const runtime::TaskBuffers& arrays) const {
    Projecting bound = shape;
    bound.lines = arrays[lines];
    bound.rays = arrays[rays];
    bound.pixels = arrays[pixels];
    bound.voxels = arrays[voxels];
    return bound;
  }
};

constexpr std::string_view name_for(RayKind kind, const std::array<std::string_view, 3>& names) {
  return names.at(static_cast<std::size_t>(kind));
}

/// The task that adds the projections of a slab to a block of views.
template <RayKind kind>
struct ForwardTask : BlockAndSlab {
  static constexpr runtime::Codelet codelet{
      name_for(kind, {"forward_level", "forward_upright", "forward_general"}), 1, "sample"};

  [[nodiscard]] std::vector<runtime::Access> accesses() const {
    return {reads(lines), reads(rays), reads(voxels), accumulates(pixels)};
  }
  [[nodiscard]] double work() const {
    return 0.5 * (shape.nx + shape.ny) * shape.views * shape.columns * shape.row_count;
  }
  void run(const runtime::CpuContext& on) const { project_forward(kind, bind(on.arrays), on.team); }
  void run(const runtime::CudaContext& on) const {
    project_forward(kind, bind(on.arrays), on.worker);
  }
};

/// The task that adds the adjoint projection of a block of views to a slab.
template <RayKind kind>
struct AdjointTask : BlockAndSlab {
  static constexpr runtime::Codelet codelet{
      name_for(kind, {"adjoint_level", "adjoint_upright", "adjoint_general"}), 1, "update"};

  runtime::Ref<float> weighted;

  [[nodiscard]] std::vector<runtime::Access> accesses() const {
    return {reads(lines), reads(rays), reads(pixels), writes(weighted), accumulates(voxels)};
  }
  [[nodiscard]] double work() const {
    return 1.0 * shape.views * shape.nx * shape.ny * shape.depth;
  }
  [[nodiscard]] Projecting bind_all(const runtime::TaskBuffers& arrays) const {
    Projecting bound = bind(arrays);
    bound.weighted = arrays[weighted];
    return bound;
  }
  void run(const runtime::CpuContext& on) const {
    project_adjoint(kind, bind_all(on.arrays), on.team);
  }
  void run(const runtime::CudaContext& on) const {
    project_adjoint(kind, bind_all(on.arrays), on.worker);
  }
};

/// Returns `visit(kind)`, with the kind as a constant of its type.
template <class Visit>
decltype(auto) with_kind(RayKind kind, Visit visit) {
  if (kind == RayKind::level) return visit(std::integral_constant<RayKind, RayKind::level>());
  if (kind == RayKind::upright) return visit(std::integral_constant<RayKind, RayKind::upright>());
  return visit(std::integral_constant<RayKind, RayKind::general>());
}

template <template <RayKind> class Task>
const runtime::Codelet& codelet_of(RayKind kind) {
  return *with_kind(kind, [](auto constant) { return &Task<constant()>::codelet; });
}

}  // namespace asterism::projector
