// The forward projection on a GPU. A warp owns consecutive rows of one column of the detector, and
// a block neighbouring columns, which share their voxels in the first-level cache.

#include "codelets/projector/general_rays.hpp"
#include "codelets/projector/resampling.cuh"
#include "runtime/cuda/cuda_worker.hpp"

namespace asterism::projector {
namespace {

constexpr int block_columns = 8;

template <RayKind kind, int each>
__global__ void __launch_bounds__(warp* block_columns)
    upright_kernel(const __grid_constant__ Projecting p) {
  const auto view = static_cast<int>(blockIdx.x);
  const auto column = static_cast<int>(blockIdx.y * block_columns + threadIdx.y);
  if (column >= p.columns) return;
  const int first_row = p.first_row + static_cast<int>(blockIdx.z) * warp * each;
  const int end_row = min(first_row + warp * each, p.first_row + p.row_count);
  const int row = first_row + static_cast<int>(threadIdx.x);
  const ColumnRays rays = p.rays[p.line_of(view, column)];
  const StepRange planes = planes_of(p, rays, first_row, end_row - 1);

  float sums[each] = {};
  for (int k = planes.first; k < planes.end; ++k) {
    const ColumnPair pair = voxels_at(p, rays, k);
    const float height = rays.height_at(static_cast<float>(k), p.first_slice);
    const float rise = rays.rise_at(static_cast<float>(k));
    if constexpr (kind == RayKind::level) {
#pragma unroll
      for (int n = 0; n < each; ++n)
        sums[n] = add_sample(pair, static_cast<int>(height) + row + n * warp, sums[n]);
    } else {
      add_column(pair, fmaf(static_cast<float>(row), rise, height), rise, sums);
    }
  }

  float* pixels = p.pixels + p.line_of(view, column) * p.rows;
#pragma unroll
  for (int n = 0; n < each; ++n) {
    const int own = row + n * warp;
    if (own < end_row) pixels[own] += rays.length_of(own, p.voxel.z) * sums[n];
  }
}

__global__ void __launch_bounds__(warp* block_columns)
    general_kernel(const __grid_constant__ Projecting p) {
  const auto view = static_cast<int>(blockIdx.x);
  const auto column = static_cast<int>(blockIdx.y * block_columns + threadIdx.y);
  const int row = p.first_row + static_cast<int>(blockIdx.z * warp + threadIdx.x);
  if (column >= p.columns || row >= p.first_row + p.row_count) return;
  p.pixels[p.line_of(view, column) * p.rows + row] += ray_sum(p, p.lines[view], column, row);
}

}  // namespace

void project_forward(RayKind kind, const Projecting& p, runtime::CudaWorker& worker) {
  const dim3 threads(warp, block_columns);
  // Neighbouring views run together, because they cross much the same voxels.
  const auto blocks = [&](int each) {
    return dim3(p.views, divide_up(p.columns, block_columns), divide_up(p.row_count, warp * each));
  };
  if (kind == RayKind::general) {
    general_kernel<<<blocks(1), threads, 0, worker.stream()>>>(p);
  } else {
    with_places_each(p.row_count, [&](auto places) {
      constexpr int each = decltype(places)::value;
      auto* kernel = kind == RayKind::level ? upright_kernel<RayKind::level, each>
                                            : upright_kernel<RayKind::upright, each>;
      kernel<<<blocks(each), threads, 0, worker.stream()>>>(p);
    });
  }
  runtime::check_cuda(cudaGetLastError(), "projecting");
}

}  // namespace asterism::projector
