// Backprojection of upright cones on a GPU, for voxels that are about as large as the pixels.
// A block owns a tile, and copies the window that it needs of each view to shared memory. Reading
// four samples there for each update sets the speed.

#include <cuda_pipeline.h>

#include "codelets/backproject/cone.cuh"
#include "runtime/cuda/cuda_worker.hpp"

namespace asterism::backproject {
namespace {

using projector::Rounded;
using projector::warp;

// A warp is a patch of 4 x 4 columns, with two threads for each that take its slices in turn. It
// lands on at most 8 x 4 samples, which a pitch of 4 modulo 32 puts into different banks.
constexpr int edge = 16;
constexpr int each = 32;
constexpr int depth = 2 * each;
constexpr int threads = 2 * edge * edge;
constexpr int warps = threads / warp;
constexpr int window_columns = 40;
constexpr int window_rows = 132;
constexpr int most_rows = 4 * warp;
constexpr int located_views = 256;

/// The samples on which a tile lands in one view.
struct alignas(16) Window {
  int first_column;
  /// Its samples start at a multiple of 16 bytes.
  int first_row;
  /// None if the tile misses the view.
  int columns;
  int rows;

  [[nodiscard]] __device__ bool fits() const {
    return columns <= window_columns && rows <= most_rows;
  }
};

/// The place of a voxel of this block's tile.
__device__ float3 place_of(const VoxelBox& box, int i, int j, int k) {
  return {
      static_cast<float>(box.x.at(min(static_cast<int>(blockIdx.x) * edge + i, box.x.count - 1))),
      static_cast<float>(box.y.at(min(static_cast<int>(blockIdx.y) * edge + j, box.y.count - 1))),
      static_cast<float>(box.z.at(static_cast<int>(blockIdx.z) * depth + k))};
}

__device__ Window window_of(const ConeBackprojection& b, const projector::PixelMap& map) {
  constexpr float far = 1e6F;
  float2 low{far, far};
  float2 high{-far, -far};
#pragma unroll 1
  for (int corner = 0; corner < 8; ++corner) {
    const float3 at = place_of(b.common.box, corner % 2 * (edge - 1), corner / 2 % 2 * (edge - 1),
                               corner / 4 * (depth - 1));
    const ConeBackprojection::Landing landing = b.landing_of(map, at.x, at.y, at.z);
    low = {fminf(low.x, landing.column), fminf(low.y, landing.row)};
    high = {fmaxf(high.x, landing.column), fmaxf(high.y, landing.row)};
  }
  // The margin is for the rounding of the voxels between the corners.
  const auto below = [&](float place, float margin) {
    return __float2int_rd(fminf(fmaxf(place + margin, -far), far));
  };
  Window window{below(low.x, -0.25F), below(low.y, -0.25F), below(high.x, 0.25F) + 2,
                below(high.y, 0.25F) + 2};
  const FilteredLayout& layout = b.common.layout;
  if (window.columns <= 0 || window.rows <= 0 || window.first_column >= layout.columns ||
      window.first_row >= layout.rows)
    return {};
  window.first_row -= (layout.border + window.first_row) & 3;
  window.columns -= window.first_column;
  window.rows -= window.first_row;
  return window;
}

/// A warp copies a column at a time. Samples beyond the block are zero.
__device__ void start_copy(const ConeBackprojection& b, int view, Window window, float* samples) {
  const FilteredLayout& layout = b.common.layout;
  const auto row = static_cast<int>(threadIdx.x % warp * 4);
  const int place = layout.border + window.first_row + row;
  const bool has_rows = static_cast<unsigned>(place) < static_cast<unsigned>(layout.pitch());
#pragma unroll 1
  for (auto i = static_cast<int>(threadIdx.x / warp); i < window.columns && row < window.rows;
       i += warps) {
    const int column = window.first_column + i;
    float* to = samples + i * window_rows + row;
    if (has_rows && static_cast<unsigned>(column) < static_cast<unsigned>(layout.columns)) {
      const std::ptrdiff_t line = view * layout.columns + column;
      __pipeline_memcpy_async(to, b.common.filtered + line * layout.pitch() + place,
                              sizeof(float4));
    } else {
      *reinterpret_cast<float4*>(to) = {};
    }
  }
  __pipeline_commit();
}

__device__ void add_window(const float* samples, const Window& window,
                           const ConeBackprojection::Landing& landing, unsigned bias,
                           float (&sums)[each]) {
  const Rounded column = Rounded::down(landing.column - static_cast<float>(window.first_column));
  const float right = landing.weight * column.beyond;
  const float left = landing.weight - right;
  const float first = landing.row - static_cast<float>(window.first_row);
  const unsigned biased =
      static_cast<unsigned>(__cvta_generic_to_shared(samples + column.index() * window_rows)) -
      4U * bias;
#pragma unroll
  for (int n = 0; n < each; ++n) {
    const Rounded row = Rounded::down(fmaf(2.0F * n, landing.rise, first));
    const auto* near = static_cast<const float*>(__cvta_shared_to_generic(biased + 4U * row.bits));
    const float low = fmaf(right, near[window_rows], left * near[0]);
    const float slope = fmaf(right, near[window_rows + 1], fmaf(left, near[1], -low));
    sums[n] = fmaf(row.beyond, slope, sums[n] + low);
  }
}

/// `bias` is that of Rounded. As a constant, it would be added anew for each sample.
__global__ void __launch_bounds__(threads, 2)
    tile_kernel(const __grid_constant__ ConeBackprojection b, unsigned bias) {
  __shared__ Window windows[located_views];
  __shared__ alignas(16) float stages[2][window_columns * window_rows];
  const auto thread = static_cast<int>(threadIdx.x);
  const int i = thread % 4 + thread / warp % 4 * 4;
  const int j = thread / 4 % 4 + thread / warp / 4 * 4;
  const int k = thread / 16 % 2;
  const float3 own = place_of(b.common.box, i, j, k);

  float sums[each] = {};
  for (int first = 0; first < b.common.layout.views; first += located_views) {
    const int views = min(located_views, b.common.layout.views - first);
    const auto fetch = [&](int view) {
      if (view < views && windows[view].fits())
        start_copy(b, first + view, windows[view], stages[view % 2]);
    };
    __syncthreads();
    if (thread < views) windows[thread] = window_of(b, b.maps[first + thread]);
    __syncthreads();
    fetch(0);
    for (int view = 0; view < views; ++view) {
      __pipeline_wait_prior(0);
      __syncthreads();
      fetch(view + 1);
      const Window window = windows[view];
      if (window.columns == 0) continue;
      const ConeBackprojection::Landing landing =
          b.landing_of(projector::PixelMap(b.maps[first + view]), own.x, own.y, own.z);
      if (window.fits()) {
        add_window(stages[view % 2], window, landing, bias, sums);
        continue;
      }
      // The tile is close to the source.
      const projector::ColumnPair pair = pair_at(b, first + view, landing.column, landing.weight);
#pragma unroll
      for (int n = 0; n < each; ++n)
        sums[n] = projector::Samples::around(pair, fmaf(2.0F * n, landing.rise, landing.row))
                      .added_to(sums[n], pair);
    }
  }
#pragma unroll
  for (int n = 0; n < each; ++n) {
    b.common.store(static_cast<int>(blockIdx.x) * edge + i, static_cast<int>(blockIdx.y) * edge + j,
                   static_cast<int>(blockIdx.z) * depth + k + 2 * n, sums[n]);
  }
}

}  // namespace

bool suits_tiles(const ConeBackprojection& b) {
  const VoxelBox& box = b.common.box;
  const double step = std::max({std::abs(box.x.step), std::abs(box.y.step), std::abs(box.z.step)});
  return b.is_upright && box.z.count > depth / 2 && step * b.magnification <= 1.4;
}

void project_cone_tiles_back(const ConeBackprojection& b, runtime::CudaWorker& worker) {
  const VoxelBox& box = b.common.box;
  const dim3 tiles(divide_up(box.x.count, edge), divide_up(box.y.count, edge),
                   divide_up(box.z.count, depth));
  tile_kernel<<<tiles, threads, 0, worker.stream()>>>(b, Rounded::bias);
}

}  // namespace asterism::backproject
