// Laminography on a GPU, in full precision: texture units would keep only 8 bits of each weight.
// A block owns a tile, and copies the window that it needs of each view to shared memory.

#include <cuda_pipeline.h>

#include <algorithm>

#include "codelets/backproject/project.hpp"
#include "runtime/cuda/cuda_worker.hpp"

namespace asterism::backproject {
namespace {

constexpr int edge = 16;
constexpr int threads = edge * edge;
constexpr int depth = 32;
/// Holds the tile's diagonal at steps of a pixel. As a pitch, it spreads a warp over the banks.
constexpr int window_side = 41;
constexpr int stage_views = 3;

/// One coordinate of a tile's voxels in one view, counted from a whole place below them all.
struct alignas(16) Local {
  float first;
  float x;
  float y;
  int start;

  Local() = default;

  __device__ Local(const Linear& linear, int i, int j, int k, int tile_depth) {
    const double corner = greater(lesser(linear.at(i, j, k), 1e9), -1e9);
    // Short of the lowest voxel, so that rounding cannot lead below the window.
    const double whole = floor(corner + linear.below(edge, edge, tile_depth) - 1e-3);
    *this = Local(corner - whole, linear, static_cast<int>(whole));
  }

  __device__ float at(float i, float j) const { return first + i * x + j * y; }

 private:
  __device__ Local(double place, const Linear& linear, int whole)
      : first(static_cast<float>(place)),
        x(static_cast<float>(linear.x)),
        y(static_cast<float>(linear.y)),
        start(whole) {}
};

/// The tile of this block, and the next `threads` views of it.
struct VoxelTile {
  // A warp is a patch of 8 x 4, which lands on few samples.
  int x = static_cast<int>(threadIdx.x % 8 + threadIdx.x / 32 % 2 * 8);
  int y = static_cast<int>(threadIdx.x / 8 % 4 + threadIdx.x / 64 * 4);
  int i = static_cast<int>(blockIdx.x) * edge;
  int j = static_cast<int>(blockIdx.y) * edge;

  __device__ int locate(const Backprojection& b, int first_view, int tile_depth, Local* us,
                        Local* vs) const {
    const int views = min(threads, b.layout.views - first_view);
    __syncthreads();
    if (static_cast<int>(threadIdx.x) < views) {
      const DetectorMap detector_map = b.box.detector_map(b.views[first_view + threadIdx.x]);
      const int k = static_cast<int>(blockIdx.z) * tile_depth;
      us[threadIdx.x] = Local(detector_map.u, i, j, k, tile_depth);
      vs[threadIdx.x] = Local(detector_map.v, i, j, k, tile_depth);
    }
    __syncthreads();
    return views;
  }
};

__device__ float sample_at(const FilteredLayout& layout, const float* view, int column, int row) {
  const bool inside = static_cast<unsigned>(column) < static_cast<unsigned>(layout.columns) &&
                      static_cast<unsigned>(row) < static_cast<unsigned>(layout.rows);
  return inside ? __ldg(view + (column * layout.pitch() + row)) : 0;
}

/// Rounds down without the slow conversion unit, for places from 0 to 2^22.
__device__ int split(float place, float& share) {
  constexpr float no_fraction_bits = 8388608.0F;
  const float rounded = __fadd_rd(place, no_fraction_bits);
  share = place - (rounded - no_fraction_bits);
  return __float_as_int(rounded) - __float_as_int(no_fraction_bits);
}

/// Any rise from one voxel to the next above it, in columns and rows.
__device__ void add_any_view(const float* window, float u, float v, float2 rise,
                             float (&sums)[depth]) {
#pragma unroll
  for (int k = 0; k < depth; ++k) {
    float across = 0;
    float up = 0;
    const float* samples =
        window + split(u + k * rise.x, across) * window_side + split(v + k * rise.y, up);
    const float low = (1 - across) * samples[0] + across * samples[window_side];
    const float high = (1 - across) * samples[1] + across * samples[window_side + 1];
    sums[k] = fmaf(up, high - low, sums[k] + low);
  }
}

/// A rise of no column and of at most one row. A voxel's lower row is then one of the two rows of
/// the voxel below it, which halves the loads.
__device__ void add_upright_view(const float* window, float u, float v, float rise,
                                 float (&sums)[depth]) {
  float across = 0;
  float up = 0;
  const float* samples = window + split(u, across) * window_side + split(v, up);
  float low = (1 - across) * samples[0] + across * samples[window_side];
#pragma unroll
  for (int k = 0; k < depth; ++k) {
    const float slope = fmaf(across, samples[window_side + 1], fmaf(1 - across, samples[1], -low));
    sums[k] = fmaf(up, slope, sums[k] + low);
    up += rise;
    if (up >= 1) {
      up -= 1;
      low += slope;
      ++samples;
    }
  }
}

using Stage = float[stage_views][window_side * window_side];

/// Starts to copy the windows of some views. Samples beyond the block are zero.
__device__ void start_copy(const Backprojection& b, int first_view, const Local* us,
                           const Local* vs, int views, int window_columns, Stage& stage) {
  const FilteredLayout& layout = b.layout;
  const auto row = static_cast<int>(threadIdx.x % window_side);
  const auto first_column = static_cast<int>(threadIdx.x / window_side);
  constexpr int columns_at_once = threads / window_side;
  for (int k = 0; k < min(stage_views, views) && first_column < columns_at_once; ++k) {
    const float* view = b.filtered + layout.border + (first_view + k) * layout.view_size();
    const int column = us[k].start + first_column;
    const float* from =
        view + (static_cast<std::ptrdiff_t>(column) * layout.pitch() + vs[k].start + row);
    // Of this thread's columns, those from `begin` up to `end` are in the block.
    const bool has_row =
        static_cast<unsigned>(vs[k].start + row) < static_cast<unsigned>(layout.rows);
    const int begin = -column;
    const int end = has_row ? layout.columns - column : 0;
#pragma unroll
    for (int i = 0; i < window_side; i += columns_at_once) {
      if (i + first_column >= window_columns) break;
      float* to = stage[k] + threadIdx.x + i * window_side;
      if (i >= begin && i < end) {
        __pipeline_memcpy_async(to, from + i * layout.pitch(), sizeof(float));
      } else {
        *to = 0;
      }
    }
  }
  __pipeline_commit();
}

template <bool is_upright>
__global__ void __launch_bounds__(threads, 4)
    tile_kernel(const __grid_constant__ Backprojection b, float2 rise, int window_columns) {
  __shared__ Local us[threads];
  __shared__ Local vs[threads];
  __shared__ Stage stages[2];
  const VoxelTile tile;
  const auto x = static_cast<float>(tile.x);
  const auto y = static_cast<float>(tile.y);
  float sums[depth] = {};
  for (int first = 0; first < b.layout.views; first += threads) {
    const int views = tile.locate(b, first, depth, us, vs);
    // A block with few rows is missed by most views of most tiles.
    const auto is_hit = [&](int view) {
      return vs[view].start < b.layout.rows && vs[view].start + window_side > 0;
    };
    const auto next_hit = [&](int view) {
      while (view < views && !is_hit(view)) ++view;
      return view;
    };
    int view = next_hit(0);
    start_copy(b, first + view, us + view, vs + view, views - view, window_columns, stages[0]);
    for (int turn = 0; view < views; turn = 1 - turn) {
      const int next = next_hit(view + stage_views);
      __pipeline_wait_prior(0);
      __syncthreads();
      start_copy(b, first + next, us + next, vs + next, views - next, window_columns,
                 stages[1 - turn]);
#pragma unroll 1
      for (int k = 0; k < min(stage_views, views - view); ++k) {
        const float u = us[view + k].at(x, y);
        const float v = vs[view + k].at(x, y);
        if constexpr (is_upright) {
          add_upright_view(stages[turn][k], u, v, rise.y, sums);
        } else {
          add_any_view(stages[turn][k], u, v, rise, sums);
        }
      }
      view = next;
    }
  }
#pragma unroll
  for (int k = 0; k < depth; ++k)
    b.store(tile.i + tile.x, tile.j + tile.y, static_cast<int>(blockIdx.z) * depth + k, sums[k]);
}

/// For single slices and wide steps: a thread for each voxel, straight from global memory.
__global__ void voxel_kernel(const __grid_constant__ Backprojection b) {
  __shared__ Local us[threads];
  __shared__ Local vs[threads];
  const VoxelTile tile;
  float sum = 0;
  for (int first = 0; first < b.layout.views; first += threads) {
    const int views = tile.locate(b, first, 1, us, vs);
    for (int view = 0; view < views; ++view) {
      const float* values = b.filtered + b.layout.border + (first + view) * b.layout.view_size();
      const float u = us[view].at(static_cast<float>(tile.x), static_cast<float>(tile.y));
      const float v = vs[view].at(static_cast<float>(tile.x), static_cast<float>(tile.y));
      const int column = us[view].start + static_cast<int>(u);
      const int row = vs[view].start + static_cast<int>(v);
      const float across = u - truncf(u);
      const float low = (1 - across) * sample_at(b.layout, values, column, row) +
                        across * sample_at(b.layout, values, column + 1, row);
      const float high = (1 - across) * sample_at(b.layout, values, column, row + 1) +
                         across * sample_at(b.layout, values, column + 1, row + 1);
      sum += low + (v - truncf(v)) * (high - low);
    }
  }
  b.store(tile.i + tile.x, tile.j + tile.y, static_cast<int>(blockIdx.z), sum);
}

// The samples that a tile can need along one coordinate, whatever the view.
double widest_window(const Linear& at_0, const Linear& at_90) {
  const double in_plane = std::hypot(std::hypot(at_0.x, at_90.x), std::hypot(at_0.y, at_90.y));
  return std::floor((edge - 1) * in_plane + (depth - 1) * std::abs(at_0.z) + 1.01) + 2;
}

}  // namespace

void project_tilted_back(const Backprojection& b, runtime::CudaWorker& worker) {
  const DetectorMap at_0 = b.box.detector_map({1, 0});
  const DetectorMap at_90 = b.box.detector_map({0, 1});
  const double columns = widest_window(at_0.u, at_90.u);
  const bool is_tiled = b.box.z.count >= depth / 8 &&
                        std::max(columns, widest_window(at_0.v, at_90.v)) <= window_side;
  const dim3 tiles(divide_up(b.box.x.count, edge), divide_up(b.box.y.count, edge),
                   divide_up(b.box.z.count, is_tiled ? depth : 1));
  if (is_tiled) {
    const bool is_upright = at_0.u.z == 0 && at_0.v.z >= 0 && at_0.v.z <= 1;
    auto* kernel = is_upright ? tile_kernel<true> : tile_kernel<false>;
    kernel<<<tiles, threads, 0, worker.stream()>>>(
        b, {static_cast<float>(at_0.u.z), static_cast<float>(at_0.v.z)}, static_cast<int>(columns));
  } else {
    voxel_kernel<<<tiles, threads, 0, worker.stream()>>>(b);
  }
  runtime::check_cuda(cudaGetLastError(), "backprojecting");
}

}  // namespace asterism::backproject
