// The adjoint projection on a GPU. A warp owns consecutive voxels of one column, and a block a
// patch of columns, which share their pixels in the first-level cache.

#include "codelets/projector/general_rays.hpp"
#include "codelets/projector/resampling.cuh"
#include "runtime/cuda/cuda_worker.hpp"

namespace asterism::projector {
namespace {

constexpr int patch = 4;
constexpr int threads = warp * patch * patch;

template <RayKind kind>
__global__ void weigh_kernel(const __grid_constant__ Projecting p) {
  const auto column = static_cast<int>(blockIdx.y * blockDim.y + threadIdx.y);
  for (auto i = static_cast<int>(threadIdx.x); column < p.columns && i < p.pitch(); i += warp)
    weigh_pixel<kind>(p, static_cast<int>(blockIdx.x), column, i);
}

/// `taps` is the number of rows that can see a voxel, or 0 if it is `most_taps`.
template <int taps, int each>
__device__ void add_rising(const Projecting& p, const float* pixels, const Passing& passing,
                           float inverse, int most_taps, int z, float (&sums)[each]) {
  const int count = taps > 0 ? taps : most_taps;
  const auto least = static_cast<float>(p.first_row - count);
  const auto most = static_cast<float>(p.first_row + p.row_count);
  const float first = fmaf(static_cast<float>(z) - passing.height, inverse, 1 - fabsf(inverse));
#pragma unroll
  for (int n = 0; n < each; ++n) {
    float row = 0;
    const float* samples =
        pixels + round_down(fminf(fmaxf(fmaf(n * warp, inverse, first), least), most), row);
    float distance = fmaf(row, passing.rise, passing.height) - static_cast<float>(z + n * warp);
    float sum = 0;
#pragma unroll
    for (int tap = 0; tap < count; ++tap, distance += passing.rise)
      sum = fmaf(__saturatef(1 - fabsf(distance)), __ldg(samples + tap), sum);
    sums[n] = fmaf(passing.weight, sum, sums[n]);
  }
}

template <RayKind kind, int each>
__device__ void add_passing(const Projecting& p, const float* pixels, const Passing& passing, int z,
                            float (&sums)[each]) {
  if constexpr (kind == RayKind::level) {
    const int row = z - static_cast<int>(passing.height);
#pragma unroll
    for (int n = 0; n < each; ++n) {
      if (static_cast<unsigned>(row + n * warp - p.first_row) < static_cast<unsigned>(p.row_count))
        sums[n] = fmaf(passing.weight, __ldg(pixels + row + n * warp), sums[n]);
    }
  } else {
    const float inverse = __fdividef(1, passing.rise);
    const int taps = min(static_cast<int>(ceilf(2 * fabsf(inverse))), p.border);
    if (taps == 2) return add_rising<2>(p, pixels, passing, inverse, taps, z, sums);
    if (taps == 3) return add_rising<3>(p, pixels, passing, inverse, taps, z, sums);
    add_rising<0>(p, pixels, passing, inverse, taps, z, sums);
  }
}

template <RayKind kind, int each>
__global__ void __launch_bounds__(threads, 2) upright_kernel(const __grid_constant__ Projecting p) {
  const auto x = static_cast<int>(blockIdx.x * patch + threadIdx.y);
  const auto y = static_cast<int>(blockIdx.y * patch + threadIdx.z);
  if (x >= p.nx || y >= p.ny) return;
  const auto lane = static_cast<int>(threadIdx.x);
  const int z = static_cast<int>(blockIdx.z) * warp * each + lane;

  float sums[each] = {};
  for (int first = 0; first < p.views; first += warp) {
    // Each lane finds the columns of one view for all.
    const StepRange near = columns_near(p, p.lines[min(first + lane, p.views - 1)].map, x, y);
    for (int view = first; view < min(first + warp, p.views); ++view) {
      const int end = __shfl_sync(~0U, near.end, view - first);
      for (int column = __shfl_sync(~0U, near.first, view - first); column < end; ++column) {
        const Passing passing(p, ColumnRays(p.rays[p.line_of(view, column)]), x, y);
        if (passing.weight > 0)
          add_passing<kind>(p, p.weighted_column(view, column), passing, z, sums);
      }
    }
  }

#pragma unroll
  for (int n = 0; n < each; ++n) {
    if (z + n * warp < p.depth) p.voxel_column(x, y)[z + n * warp] += sums[n];
  }
}

__global__ void __launch_bounds__(threads) general_kernel(const __grid_constant__ Projecting p) {
  const auto x = static_cast<int>(blockIdx.x * patch + threadIdx.y);
  const auto y = static_cast<int>(blockIdx.y * patch + threadIdx.z);
  const auto z = static_cast<int>(blockIdx.z * warp + threadIdx.x);
  if (x >= p.nx || y >= p.ny || z >= p.depth) return;
  const Float3 voxel{centred(x, p.nx), centred(y, p.ny), centred(p.first_slice + z, p.nz)};
  float sum = 0;
  for (int view = 0; view < p.views; ++view) {
    const ViewLines lines = p.lines[view];
    const PixelBox box = PixelBox::near(p, lines.map, voxel);
    for (int column = box.columns.first; column < box.columns.end; ++column) {
      const float* pixels = p.weighted_column(view, column);
      for (int row = box.rows.first; row < box.rows.end; ++row) {
        sum = fmaf(weight_of(lines, centred(column, p.columns), centred(row, p.rows), voxel),
                   __ldg(pixels + row), sum);
      }
    }
  }
  p.voxel_column(x, y)[z] += sum;
}

}  // namespace

void project_adjoint(RayKind kind, const Projecting& p, runtime::CudaWorker& worker) {
  constexpr int weighed_columns = 8;
  auto* weigh =
      kind == RayKind::general ? weigh_kernel<RayKind::general> : weigh_kernel<RayKind::upright>;
  weigh<<<dim3(p.views, divide_up(p.columns, weighed_columns)), dim3(warp, weighed_columns), 0,
          worker.stream()>>>(p);

  const dim3 block(warp, patch, patch);
  const auto blocks = [&](int each) {
    return dim3(divide_up(p.nx, patch), divide_up(p.ny, patch), divide_up(p.depth, warp * each));
  };
  if (kind == RayKind::general) {
    general_kernel<<<blocks(1), block, 0, worker.stream()>>>(p);
  } else {
    with_places_each(p.depth, [&](auto places) {
      constexpr int each = decltype(places)::value;
      auto* kernel = kind == RayKind::level ? upright_kernel<RayKind::level, each>
                                            : upright_kernel<RayKind::upright, each>;
      kernel<<<blocks(each), block, 0, worker.stream()>>>(p);
    });
  }
  runtime::check_cuda(cudaGetLastError(), "projecting back");
}

}  // namespace asterism::projector
