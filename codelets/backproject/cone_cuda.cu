// Cone-beam backprojection on a GPU. A warp owns consecutive voxels of one column, and a block a
// patch of columns, which share their pixels in the first-level cache.

#include "codelets/backproject/cone.cuh"
#include "runtime/cuda/cuda_worker.hpp"

namespace asterism::backproject {
namespace {

using projector::ColumnPair;
using projector::warp;

constexpr int patch_x = 8;
constexpr int patch_y = 4;

template <bool is_upright, int each>
__global__ void __launch_bounds__(warp* patch_x* patch_y, 1)
    cone_kernel(const __grid_constant__ ConeBackprojection b) {
  const VoxelBox& box = b.common.box;
  const auto i = static_cast<int>(blockIdx.x * patch_x + threadIdx.y);
  const auto j = static_cast<int>(blockIdx.y * patch_y + threadIdx.z);
  const int k = static_cast<int>(blockIdx.z) * warp * each;
  const auto lane = static_cast<int>(threadIdx.x);
  const auto x = static_cast<float>(box.x.at(min(i, box.x.count - 1)));
  const auto y = static_cast<float>(box.y.at(min(j, box.y.count - 1)));
  const int views = b.common.layout.views;

  float sums[each] = {};
  if constexpr (is_upright) {
    const auto z = static_cast<float>(box.z.at(k));
    for (int first = 0; first < views; first += warp) {
      // Each lane finds where the column lands in one view, for all.
      const ConeBackprojection::Landing own =
          b.landing_of(b.maps[min(first + lane, views - 1)], x, y, z);
      for (int n = 0; n < min(warp, views - first); ++n) {
        const ColumnPair pair =
            pair_at(b, first + n, __shfl_sync(~0U, own.column, n), __shfl_sync(~0U, own.weight, n));
        const float rise = __shfl_sync(~0U, own.rise, n);
        const float row = fmaf(static_cast<float>(lane), rise, __shfl_sync(~0U, own.row, n));
        add_column(pair, row, rise, sums);
      }
    }
  } else {
    const auto z = static_cast<float>(box.z.at(min(k + lane, box.z.count - 1)));
    for (int view = 0; view < views; ++view) {
      const ConeBackprojection::Landing own =
          b.landing_of(projector::PixelMap(b.maps[view]), x, y, z);
      const ColumnPair pair = pair_at(b, view, own.column, own.weight);
      sums[0] = projector::Samples::around(pair, own.row).added_to(sums[0], pair);
    }
  }

  // The slab has x fastest, so the warps exchange their sums to store whole sectors.
  __shared__ float exchange[patch_y][patch_x][warp * each + warp / patch_x];
#pragma unroll
  for (int m = 0; m < each; ++m) exchange[threadIdx.z][threadIdx.y][m * warp + lane] = sums[m];
  __syncthreads();
#pragma unroll
  for (int m = 0; m < each; ++m) {
    const int z = m * warp + static_cast<int>(threadIdx.y) * (warp / patch_x) + lane / patch_x;
    b.common.store(static_cast<int>(blockIdx.x) * patch_x + lane % patch_x, j, k + z,
                   exchange[threadIdx.z][lane % patch_x][z]);
  }
}

__global__ void weighting_kernel(const __grid_constant__ ConeWeighting w) {
  const auto x = static_cast<int>(blockIdx.y * blockDim.x + threadIdx.x);
  if (x >= w.lines.width) return;
  const WeightedView view = w.views[blockIdx.x];
  const float factor = w.of_column(view, x);
  for (auto line = static_cast<int>(blockIdx.z); line < w.lines.kept; line += gridDim.z)
    w.lines.kept_row(static_cast<int>(blockIdx.x), line)[x] *= factor * w.of_pixel(view, x, line);
}

}  // namespace

void project_cone_back(const ConeBackprojection& b, runtime::CudaWorker& worker) {
  const VoxelBox& box = b.common.box;
  const auto launch = [&](auto* kernel, int each) {
    const dim3 blocks(divide_up(box.x.count, patch_x), divide_up(box.y.count, patch_y),
                      divide_up(box.z.count, warp * each));
    kernel<<<blocks, dim3(warp, patch_x, patch_y), 0, worker.stream()>>>(b);
  };
  if (suits_tiles(b)) {
    project_cone_tiles_back(b, worker);
  } else if (b.is_upright) {
    projector::with_places_each<1, 4, 8>(box.z.count, [&](auto places) {
      launch(cone_kernel<true, decltype(places)::value>, places);
    });
  } else {
    launch(cone_kernel<false, 1>, 1);
  }
  runtime::check_cuda(cudaGetLastError(), "backprojecting a cone");
}

void weigh_cone(const ConeWeighting& w, runtime::CudaWorker& worker) {
  constexpr int threads = 128;
  constexpr int lines_each = 32;
  const dim3 blocks(w.lines.views, divide_up(w.lines.width, threads),
                    divide_up(w.lines.kept, lines_each));
  weighting_kernel<<<blocks, threads, 0, worker.stream()>>>(w);
  runtime::check_cuda(cudaGetLastError(), "weighting a cone");
}

}  // namespace asterism::backproject
