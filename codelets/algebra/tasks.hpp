#pragma once

// Each holds its kernel's arguments with their pointers left empty. An array that a kernel can do
// without has an empty Ref.

#include <vector>

#include "codelets/algebra/kernels.hpp"
#include "runtime/tasks/task.hpp"

namespace asterism::algebra {

using runtime::Access;
using runtime::Codelet;
using runtime::Ref;
using runtime::TaskBuffers;

/// Without the empty ones, and with each array once.
inline std::vector<Access> distinct(std::initializer_list<Access> accesses) {
  std::vector<Access> kept;
  for (const Access& access : accesses) {
    if (access.handle != nullptr && std::ranges::count(kept, access.handle, &Access::handle) == 0)
      kept.push_back(access);
  }
  return kept;
}

inline float* if_any(const TaskBuffers& arrays, Ref<float> array) {
  return array.handle != nullptr ? arrays[array] : nullptr;
}

/// The task that applies the kernel which its arguments bind.
template <class Arguments>
struct AlgebraTask : Arguments {
  void run(const runtime::CpuContext& on) const { apply(this->bind(on.arrays), on.team); }
  void run(const runtime::CudaContext& on) const { apply(this->bind(on.arrays), on.worker); }
};

struct CombinationArguments {
  static constexpr Codelet codelet{"algebra_combine", 1, "element"};

  Ref<float> y;
  Ref<float> x;
  Ref<float> w;
  Combination shape;

  [[nodiscard]] std::vector<Access> accesses() const {
    return distinct({shape.keep != 0 ? updates(y) : writes(y), reads(x), reads(w)});
  }
  [[nodiscard]] double work() const { return static_cast<double>(shape.count); }
  [[nodiscard]] Combination bind(const TaskBuffers& arrays) const {
    Combination bound = shape;
    bound.y = arrays[y];
    bound.x = if_any(arrays, x);
    bound.w = if_any(arrays, w);
    return bound;
  }
};

struct ProductArguments {
  static constexpr Codelet codelet{"algebra_product", 1, "element"};

  Ref<float> x;
  Ref<float> y;
  Ref<double> sums;
  std::size_t count;

  [[nodiscard]] std::vector<Access> accesses() const {
    return distinct({reads(x), reads(y), writes(sums)});
  }
  [[nodiscard]] double work() const { return static_cast<double>(count); }
  [[nodiscard]] ScalarProduct bind(const TaskBuffers& arrays) const {
    return {count, arrays[x], arrays[y], arrays[sums]};
  }
};

struct GradientArguments {
  static constexpr Codelet codelet{"algebra_gradient", 1, "voxel"};

  SlabSides sides;
  float factor;
  float radius;
  Ref<float> u;
  Ref<float> u_above;
  std::array<Ref<float>, 3> q;

  [[nodiscard]] std::vector<Access> accesses() const {
    return distinct({reads(u), reads(u_above), updates(q[0]), updates(q[1]), updates(q[2])});
  }
  [[nodiscard]] double work() const { return static_cast<double>(sides.columns()) * sides.depth; }
  [[nodiscard]] GradientStep bind(const TaskBuffers& arrays) const {
    return {sides,        factor,       radius,      arrays[u], if_any(arrays, u_above),
            arrays[q[0]], arrays[q[1]], arrays[q[2]]};
  }
};

struct DivergenceArguments {
  static constexpr Codelet codelet{"algebra_divergence", 1, "voxel"};

  SlabSides sides;
  std::array<Ref<float>, 3> q;
  Ref<float> qz_below;
  Ref<float> u;

  [[nodiscard]] std::vector<Access> accesses() const {
    return distinct({reads(q[0]), reads(q[1]), reads(q[2]), reads(qz_below), updates(u)});
  }
  [[nodiscard]] double work() const { return static_cast<double>(sides.columns()) * sides.depth; }
  [[nodiscard]] DivergenceStep bind(const TaskBuffers& arrays) const {
    return {sides, arrays[q[0]], arrays[q[1]], arrays[q[2]], if_any(arrays, qz_below), arrays[u]};
  }
};

struct TranspositionArguments {
  static constexpr Codelet codelet{"algebra_transpose", 1, "element"};

  Ref<float> from;
  std::ptrdiff_t first_from;
  Ref<float> to;
  std::ptrdiff_t first_to;
  /// Otherwise the earlier values of `to` are dropped.
  bool keeps_rest;
  Transposition shape;

  [[nodiscard]] std::vector<Access> accesses() const {
    return {reads(from), keeps_rest ? updates(to) : writes(to)};
  }
  [[nodiscard]] double work() const { return 1.0 * shape.length * shape.breadth * shape.pages; }
  [[nodiscard]] Transposition bind(const TaskBuffers& arrays) const {
    Transposition bound = shape;
    bound.from = arrays[from] + first_from;
    bound.to = arrays[to] + first_to;
    return bound;
  }
};

using CombineTask = AlgebraTask<CombinationArguments>;
using ProductTask = AlgebraTask<ProductArguments>;
using GradientTask = AlgebraTask<GradientArguments>;
using DivergenceTask = AlgebraTask<DivergenceArguments>;
using TransposeTask = AlgebraTask<TranspositionArguments>;

}  // namespace asterism::algebra
