#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "codelets/fourier/inversion/sums_cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <cstring>
#include <vector>

#include "codelets/fourier/inversion/sums.hpp"
#include "runtime/tasks/team.hpp"

HWY_BEFORE_NAMESPACE();
namespace asterism::fourier::HWY_NAMESPACE {

// Copy by copy, so that the few source bricks of each stay in the cache.
void superpose_brick(const Superposition& s, std::size_t number) {
  Brick& brick = s.bricks[number];
  std::memset(&brick, 0, sizeof(Brick));
  for (int c = 0; c < s.copy_count; ++c) {
    const SymmetryOp copy = s.copies[c];
    for (int i = 0; i < brick_voxels; ++i) {
      const Vec3 p = converted<float>(s.origins[number] + voxel_of<brick_edge>(i));
      if (dot(p, p) > s.radius * s.radius) continue;
      const Sample term = s.term(copy, p);
      brick.re[i] += copy.weight * term.re;
      brick.im[i] += copy.weight * term.im;
      brick.weight[i] += copy.weight * term.weight;
    }
  }
}

}  // namespace asterism::fourier::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace asterism::fourier {

HWY_EXPORT(superpose_brick);

void clear_bricks(Brick* bricks, int count, const runtime::Team& team) {
  // Runs of about a huge page, so that members do not wait for each other's page faults.
  constexpr std::size_t run = 64;
  const auto total = static_cast<std::size_t>(count);
  team.share(divide_up(total, run), [&](std::size_t i) {
    std::memset(bricks + i * run, 0, lesser(run, total - i * run) * sizeof(Brick));
  });
}

void superpose(const Superposition& superposition, const runtime::Team& team) {
  team.share(static_cast<std::size_t>(superposition.brick_count), [&](std::size_t brick) {
    HWY_DYNAMIC_DISPATCH(superpose_brick)(superposition, brick);
  });
}

void survey_rings(const RingSurvey& survey, const runtime::Team& team) {
  const Rings rings = survey.rings;
  std::vector<RingTotal> totals(static_cast<std::size_t>(rings.count));
  team.share(static_cast<std::size_t>(survey.brick_count), [&](std::size_t brick) {
    for (int i = 0; i < brick_voxels; ++i) {
      const Index3 p = survey.origins[brick] + voxel_of<brick_edge>(i);
      if (dot(p, p) > rings.cutoff) continue;
      RingTotal& total = totals[static_cast<std::size_t>(rings.of(dot(p, p)))];
      total.weight += survey.bricks[brick].weight[i];
      total.voxels += 1;
    }
  });
  const auto lock = team.lock();
  for (std::size_t ring = 0; ring < totals.size(); ++ring) {
    survey.totals[ring].weight += totals[ring].weight;
    survey.totals[ring].voxels += totals[ring].voxels;
  }
}

}  // namespace asterism::fourier
#endif
