#pragma once

#include <array>

#include "codelets/sart/kernels.hpp"
#include "runtime/tasks/job.hpp"

// Each holds its kernel's arguments with their pointers left empty.

namespace asterism::sart {

using runtime::Access;
using runtime::Codelet;
using runtime::Ref;

/// However full it is, a stack takes a CPU about as long as five slices on their own.
inline Lanes lanes_for(int slices) { return slices > 4 ? Lanes::slices : Lanes::pixels; }

/// A SliceGeometry, as a task holds it.
struct SliceGeometryRefs {
  Ref<ViewRays> views;
  Ref<std::uint8_t> mask;
  SliceGeometry shape;

  [[nodiscard]] SliceGeometry bind(const runtime::TaskBuffers& arrays) const {
    return {shape.grid, shape.view_count, arrays[views], arrays[mask]};
  }
};

/// A Group, as a task holds it.
struct GroupRefs {
  Ref<float> lines;
  Ref<std::uint8_t> ray_mask;
  bool has_ray_mask;
  Ref<float> images;
  Group shape;

  [[nodiscard]] Group bind(const runtime::TaskBuffers& arrays) const {
    Group bound = shape;
    bound.lines.values = arrays[lines];
    bound.ray_mask = has_ray_mask ? arrays[ray_mask] : nullptr;
    bound.images = arrays[images];
    return bound;
  }

  [[nodiscard]] Lanes lanes() const { return lanes_for(shape.count); }
  [[nodiscard]] int paid_slices() const {
    return lanes() == Lanes::slices ? group_depth : shape.count;
  }
};

/// The arguments of the task that runs an Update.
struct UpdateArguments {
  static constexpr std::array names = {"sart_update_stack", "sart_update_slice"};

  SliceGeometryRefs slice_geometry;
  GroupRefs group;
  Ref<int> order;
  Ref<float> lengths;
  Ref<float> gains;
  Update shape;

  [[nodiscard]] std::vector<Access> accesses() const {
    return {reads(slice_geometry.views),
            reads(slice_geometry.mask),
            reads(group.lines),
            reads(group.ray_mask),
            reads(order),
            reads(lengths),
            reads(gains),
            shape.starts_at_zero ? writes(group.images) : updates(group.images)};
  }

  [[nodiscard]] double work() const {
    return 1.0 * shape.iterations * group.paid_slices() *
           static_cast<double>(slice_geometry.shape.grid.pixels());
  }

  [[nodiscard]] Update bind(const runtime::TaskBuffers& arrays) const {
    Update bound = shape;
    bound.slice_geometry = slice_geometry.bind(arrays);
    bound.group = group.bind(arrays);
    bound.order = arrays[order];
    bound.lengths = arrays[lengths];
    bound.gains = arrays[gains];
    return bound;
  }
};

/// The arguments of the task that measures a Residual.
struct ResidualArguments {
  static constexpr std::array names = {"sart_residual_stack", "sart_residual_slice"};

  SliceGeometryRefs slice_geometry;
  GroupRefs group;
  Ref<ResidualSums> fits;

  [[nodiscard]] std::vector<Access> accesses() const {
    return {reads(slice_geometry.views), reads(slice_geometry.mask), reads(group.lines),
            reads(group.ray_mask),       reads(group.images),        writes(fits)};
  }

  [[nodiscard]] double work() const {
    return 1.0 * slice_geometry.shape.view_count * group.paid_slices() *
           static_cast<double>(slice_geometry.shape.grid.pixels());
  }

  [[nodiscard]] Residual bind(const runtime::TaskBuffers& arrays) const {
    return {slice_geometry.bind(arrays), group.bind(arrays), arrays[fits]};
  }
};

/// The arguments of the task that finds the rays' Lengths.
struct LengthsArguments {
  static constexpr std::array names = {"", "sart_lengths"};

  SliceGeometryRefs slice_geometry;
  Ref<float> lengths;

  [[nodiscard]] std::vector<Access> accesses() const {
    return {reads(slice_geometry.views), reads(slice_geometry.mask), writes(lengths)};
  }

  [[nodiscard]] double work() const {
    return 1.0 * slice_geometry.shape.view_count *
           static_cast<double>(slice_geometry.shape.grid.pixels());
  }

  [[nodiscard]] Lengths bind(const runtime::TaskBuffers& arrays) const {
    return {slice_geometry.bind(arrays), arrays[lengths]};
  }
};

/// The task of one SART kernel. The two kinds of lanes cost a CPU very different times, so each has
/// its own model.
template <class Arguments, Lanes lanes>
struct KernelTask : Arguments {
  static constexpr Codelet codelet{Arguments::names[static_cast<std::size_t>(lanes)], 1, "update",
                                   true};

  void run(const runtime::CpuContext& on) const {
    run_kernel(this->bind(on.arrays), {lanes, on.variant == runtime::Variant::lookup}, on.team);
  }
  void run(const runtime::CudaContext& on) const { run_kernel(this->bind(on.arrays), on.worker); }
};

using LengthsTask = KernelTask<LengthsArguments, Lanes::pixels>;

template <class Arguments>
const Codelet& codelet_of(Lanes lanes) {
  return lanes == Lanes::slices ? KernelTask<Arguments, Lanes::slices>::codelet
                                : KernelTask<Arguments, Lanes::pixels>::codelet;
}

template <class Arguments>
void submit_for_group(runtime::Job& job, const Arguments& arguments) {
  if (arguments.group.lanes() == Lanes::slices)
    return job.submit(KernelTask<Arguments, Lanes::slices>{arguments});
  job.submit(KernelTask<Arguments, Lanes::pixels>{arguments});
}

}  // namespace asterism::sart
