// The forward projection on the CPU. A member owns a few neighbouring columns of one view, and
// takes them through the planes together, so that they share the voxels in the nearest cache.

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "codelets/projector/forward_cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <algorithm>

#include "codelets/projector/general_rays.hpp"
#include "codelets/projector/resampling-inl.hpp"
#include "runtime/tasks/team.hpp"

HWY_BEFORE_NAMESPACE();
namespace asterism::projector::HWY_NAMESPACE {
namespace {

constexpr int tile_columns = 16;

/// sums[i] += the pair at i + shift, for these i.
HWY_INLINE void add_level(const ColumnPair& pair, int shift, StepRange rows, float* sums) {
  const int end = std::min(rows.end, pair.count - shift);
#pragma omp simd
  for (int i = std::max(rows.first, -shift); i < end; ++i)
    sums[i] += pair.lower_share * pair.lower[i + shift] + pair.upper_share * pair.upper[i + shift];
}

template <RayKind kind>
HWY_NOINLINE void project_upright(const Projecting& p, int view, const StepRange& columns,
                                  ColumnResampler& resampler, fft::AlignedVector<float>& sums) {
  const StepRange rows{p.first_row, p.first_row + p.row_count};
  const std::ptrdiff_t pitch = whole_vectors(p.rows);
  const ColumnRays* rays = p.rays + p.line_of(view, columns.first);
  const int count = columns.end - columns.first;
  StepRange planes[tile_columns];
  StepRange all{p.nx + p.ny, 0};
  for (int n = 0; n < count; ++n) {
    planes[n] = planes_of(p, rays[n], rows.first, rows.end - 1);
    all = {std::min(all.first, planes[n].first), std::max(all.end, planes[n].end)};
    std::fill_n(sums.data() + n * pitch + rows.first, p.row_count, 0.0F);
  }
  for (int k = all.first; k < all.end; ++k) {
    for (int n = 0; n < count; ++n) {
      if (k < planes[n].first || k >= planes[n].end) continue;
      const ColumnPair pair = voxels_at(p, rays[n], k);
      const float height = rays[n].height_at(static_cast<float>(k), p.first_slice);
      float* own = sums.data() + n * pitch;
      if constexpr (kind == RayKind::level) {
        add_level(pair, static_cast<int>(height), rows, own);
      } else {
        resampler.add(pair, height, rays[n].rise_at(static_cast<float>(k)), rows, own);
      }
    }
  }
  for (int n = 0; n < count; ++n) {
    float* pixels = p.pixels + p.line_of(view, columns.first + n) * p.rows;
    const float* own = sums.data() + n * pitch;
#pragma omp simd
    for (int row = rows.first; row < rows.end; ++row)
      pixels[row] += rays[n].length_of(row, p.voxel.z) * own[row];
  }
}

HWY_NOINLINE void project_general(const Projecting& p, int view, const StepRange& columns) {
  for (int row = p.first_row; row < p.first_row + p.row_count; ++row) {
    for (int column = columns.first; column < columns.end; ++column)
      p.pixels[p.line_of(view, column) * p.rows + row] += ray_sum(p, p.lines[view], column, row);
  }
}

}  // namespace

void forward_kernel(RayKind kind, const Projecting& p, const runtime::Team& team) {
  ColumnResampler resampler(p.depth);
  fft::AlignedVector<float> sums(static_cast<std::size_t>(tile_columns * whole_vectors(p.rows)));
  const auto views = static_cast<std::size_t>(p.views);
  // Neighbouring views come one after another, because they cross much the same voxels.
  team.share(views * static_cast<std::size_t>(divide_up(p.columns, tile_columns)),
             [&](std::size_t item) HWY_ATTR {
               const auto view = static_cast<int>(item % views);
               const int first = static_cast<int>(item / views) * tile_columns;
               const StepRange columns{first, std::min(first + tile_columns, p.columns)};
               if (kind == RayKind::general) return project_general(p, view, columns);
               if (kind == RayKind::level)
                 return project_upright<RayKind::level>(p, view, columns, resampler, sums);
               project_upright<RayKind::upright>(p, view, columns, resampler, sums);
             });
}

}  // namespace asterism::projector::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace asterism::projector {

HWY_EXPORT(forward_kernel);

void project_forward(RayKind kind, const Projecting& p, const runtime::Team& team) {
  HWY_DYNAMIC_DISPATCH(forward_kernel)(kind, p, team);
}

}  // namespace asterism::projector
#endif
