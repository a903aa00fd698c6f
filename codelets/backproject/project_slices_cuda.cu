// Tomography on a GPU. A block owns a tile of one group of slices and copies the strip that it
// needs of each view to shared memory, whose bandwidth bounds the kernel. A thread takes 2 x 2
// columns of voxels, because those land within four samples: one load for each update in place of
// two.

#include <cuda_pipeline.h>

#include "codelets/backproject/project.hpp"
#include "runtime/cuda/cuda_worker.hpp"

namespace asterism::backproject {
namespace {

constexpr int threads = 256;
constexpr int quads = slice_group / 4;
/// The tile's diagonal, a spare sample at its start and four at its end.
constexpr int strip = 48;
/// Two over a multiple of eight, so that the copies meet no bank twice.
constexpr int strip_pitch = 50;
constexpr int stage_views = 4;
static_assert(strip <= spare_columns && stage_views * strip * quads % threads == 0);

/// How a tile lands in one view.
struct alignas(16) Strip {
  /// Within the strip: where the lowest voxel of the tile's first 2 x 2 lands.
  float first;
  float x;
  float y;
  int first_column;
};

using Stage = float4[stage_views][quads][strip_pitch];

__device__ Strip strip_of(const Backprojection& b, int view, int i, int j) {
  const Linear u = b.box.detector_map(b.views[view]).u;
  const double corner = u.at(i, j, 0);
  const double start = floor(corner + u.below(whole_tile, whole_tile, 1)) - 1;
  return {static_cast<float>(corner - start + u.below(2, 2, 1)), static_cast<float>(u.x),
          static_cast<float>(u.y), static_cast<int>(start)};
}

__device__ void start_copy(const float4* first_view, std::ptrdiff_t view_size, const Strip* strips,
                           int views, Stage& stage) {
#pragma unroll
  for (int round = 0; round < stage_views * strip * quads / threads; ++round) {
    const unsigned i = round * threads + threadIdx.x;
    const auto view = static_cast<int>(i / (strip * quads));
    const auto place = static_cast<int>(i % (strip * quads));
    if (view >= views) continue;
    __pipeline_memcpy_async(
        &stage[view][place % quads][place / quads],
        first_view + view * view_size + (strips[view].first_column * quads + place),
        sizeof(float4));
  }
  __pipeline_commit();
}

__device__ void add_scaled(float4& sum, const float4& term, float weight) {
  sum = {sum.x + weight * term.x, sum.y + weight * term.y, sum.z + weight * term.z,
         sum.w + weight * term.w};
}

__device__ void add_view(const Strip& s, const float4 (&samples)[quads][strip_pitch], float x,
                         float y, float4 (&sums)[4][quads]) {
  const float lowest = s.first + x * s.x + y * s.y;
  const float below = floorf(lowest);
  const float first = (lowest - below) - fminf(s.x, 0) - fminf(s.y, 0);
  const float places[4] = {first, first + s.x, first + s.y, first + s.x + s.y};
  const auto column = static_cast<int>(below);
#pragma unroll
  for (int sample = 0; sample < 4; ++sample) {
    float4 values[quads];
#pragma unroll
    for (int quad = 0; quad < quads; ++quad) values[quad] = samples[quad][column + sample];
#pragma unroll
    for (int voxel = 0; voxel < 4; ++voxel) {
      float weight = __saturatef(1 - fabsf(places[voxel] - sample));
      if (sample == 0) weight = __saturatef(1 - places[voxel]);
      if (sample == 3) weight = __saturatef(places[voxel] - 2);
#pragma unroll
      for (int quad = 0; quad < quads; ++quad) add_scaled(sums[voxel][quad], values[quad], weight);
    }
  }
}

__device__ void store_column(const Backprojection& b, int i, int j, const float4 (&sums)[quads]) {
#pragma unroll
  for (int quad = 0; quad < quads; ++quad) {
    const int k = static_cast<int>(blockIdx.z) * slice_group + 4 * quad;
    b.store(i, j, k, sums[quad].x);
    b.store(i, j, k + 1, sums[quad].y);
    b.store(i, j, k + 2, sums[quad].z);
    b.store(i, j, k + 3, sums[quad].w);
  }
}

__global__ void __launch_bounds__(threads, 2)
    tile_kernel(const __grid_constant__ Backprojection b) {
  __shared__ Strip strips[threads];
  __shared__ Stage stages[2];
  // The eight threads that load together form a patch of 4 x 2, and so span fewer than 8 samples.
  const auto t = static_cast<int>(threadIdx.x);
  const int x = 2 * (t % 4 + t / 8 % 4 * 4);
  const int y = 2 * (t / 4 % 2 + t / 32 * 2);
  const int i = static_cast<int>(blockIdx.x) * whole_tile;
  const int j = static_cast<int>(blockIdx.y) * whole_tile;
  const std::ptrdiff_t view_size = b.layout.view_size() / 4;
  float4 sums[4][quads] = {};

  for (int first = 0; first < b.layout.views; first += threads) {
    const int views = min(threads, b.layout.views - first);
    const auto* filtered = reinterpret_cast<const float4*>(
        b.filtered + b.layout.start_of(first, static_cast<int>(blockIdx.z)));
    __syncthreads();
    if (t < views) strips[t] = strip_of(b, first + t, i, j);
    __syncthreads();
    start_copy(filtered, view_size, strips, views, stages[0]);
    for (int view = 0; view < views; view += stage_views) {
      const int next = view + stage_views;
      __pipeline_wait_prior(0);
      __syncthreads();
      start_copy(filtered + next * view_size, view_size, strips + next, views - next,
                 stages[next / stage_views % 2]);
      const Stage& stage = stages[view / stage_views % 2];
#pragma unroll 1
      for (int k = 0; k < min(stage_views, views - view); ++k) {
        add_view(strips[view + k], stage[k], static_cast<float>(x), static_cast<float>(y), sums);
      }
    }
  }
#pragma unroll
  for (int voxel = 0; voxel < 4; ++voxel)
    store_column(b, i + x + voxel % 2, j + y + voxel / 2, sums[voxel]);
}

/// For steps above a pixel, at which neighbouring voxels share no samples.
__global__ void sparse_kernel(const __grid_constant__ Backprojection b) {
  constexpr int edge = 16;
  __shared__ Strip strips[threads];
  const auto t = static_cast<int>(threadIdx.x);
  const int i = static_cast<int>(blockIdx.x) * edge;
  const int j = static_cast<int>(blockIdx.y) * edge;
  float4 sums[quads] = {};
  for (int first = 0; first < b.layout.views; first += threads) {
    const int views = min(threads, b.layout.views - first);
    __syncthreads();
    if (t < views) {
      const Linear u = b.box.detector_map(b.views[first + t]).u;
      const double start = floor(u.at(i, j, 0));
      strips[t] = {static_cast<float>(u.at(i, j, 0) - start), static_cast<float>(u.x),
                   static_cast<float>(u.y), static_cast<int>(start)};
    }
    __syncthreads();
    for (int view = 0; view < views; ++view) {
      const Strip s = strips[view];
      const float place =
          s.first + static_cast<float>(t % edge) * s.x + static_cast<float>(t / edge) * s.y;
      const float below = floorf(place);
      const auto* samples =
          reinterpret_cast<const float4*>(
              b.filtered + b.layout.start_of(first + view, static_cast<int>(blockIdx.z))) +
          (s.first_column + static_cast<int>(below)) * quads;
#pragma unroll
      for (int quad = 0; quad < quads; ++quad) {
        add_scaled(sums[quad], __ldg(samples + quad), 1 - (place - below));
        add_scaled(sums[quad], __ldg(samples + quads + quad), place - below);
      }
    }
  }
  store_column(b, i + t % edge, j + t / edge, sums);
}

}  // namespace

void project_slices_back(const Backprojection& b, runtime::CudaWorker& worker) {
  const bool is_dense = fabs(b.box.x.step) <= 1 && fabs(b.box.y.step) <= 1;
  const int edge = is_dense ? whole_tile : 16;
  const dim3 tiles(divide_up(b.box.x.count, edge), divide_up(b.box.y.count, edge),
                   divide_up(b.box.z.count, slice_group));
  auto* kernel = is_dense ? tile_kernel : sparse_kernel;
  kernel<<<tiles, threads, 0, worker.stream()>>>(b);
  runtime::check_cuda(cudaGetLastError(), "backprojecting");
}

}  // namespace asterism::backproject
