#include <algorithm>

#include "codelets/algebra/kernels.hpp"
#include "runtime/tasks/team.hpp"

namespace asterism::algebra {
namespace {

template <class Step>
void for_each_voxel(const Step& step, const runtime::Team& team) {
  team.share(static_cast<std::size_t>(step.sides.ny), [step](std::size_t y) {
    for (int x = 0; x < step.sides.nx; ++x) {
      for (int z = 0; z < step.sides.depth; ++z) step.apply(x, static_cast<int>(y), z);
    }
  });
}

}  // namespace

void apply(const Combination& kernel, const runtime::Team& team) {
  constexpr std::size_t part = 32768;
  team.share(divide_up(kernel.count, part), [&](std::size_t number) {
    // A copy, so that the compiler knows that the loop leaves it alone.
    const Combination own = kernel;
    const std::size_t end = std::min((number + 1) * part, own.count);
    for (std::size_t i = number * part; i < end; ++i) own.apply(i);
  });
}

void apply(const ScalarProduct& kernel, const runtime::Team& team) {
  const std::size_t part =
      std::max<std::size_t>(divide_up<std::size_t>(kernel.count, ScalarProduct::parts), 4096);
  team.share(ScalarProduct::parts, [&](std::size_t number) {
    const std::size_t end = std::min((number + 1) * part, kernel.count);
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (std::size_t i = number * part; i < end; ++i) sum += 1.0 * kernel.x[i] * kernel.y[i];
    kernel.sums[number] = sum;
  });
}

void apply(const GradientStep& kernel, const runtime::Team& team) { for_each_voxel(kernel, team); }

void apply(const DivergenceStep& kernel, const runtime::Team& team) {
  for_each_voxel(kernel, team);
}

void apply(const Transposition& kernel, const runtime::Team& team) {
  // Both sides then use whole cache lines.
  constexpr int tile = 16;
  team.share(static_cast<std::size_t>(kernel.pages), [&](std::size_t page) {
    const Transposition t = kernel;
    const float* from = t.from + static_cast<std::ptrdiff_t>(page) * t.from_page;
    float* to = t.to + static_cast<std::ptrdiff_t>(page) * t.to_page;
    for (int first = 0; first < t.length; first += tile) {
      const int end = std::min(first + tile, t.length);
      for (int j = 0; j < t.breadth; ++j) {
        for (int i = first; i < end; ++i)
          to[i + j * t.to_stride] = t.scale * from[i * t.from_stride + j];
      }
    }
  });
}

}  // namespace asterism::algebra
