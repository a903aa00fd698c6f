// The forward projection on a GPU. A warp owns consecutive rows of one column of the detector, and
// a block neighbouring columns, which share their voxels in the first-level cache.

#include "codelets/projector/general_rays.hpp"
#include "codelets/projector/resampling.cuh"
#include "runtime/cuda/cuda_worker.hpp"

namespace asterism::projector {
namespace {

constexpr int block_columns = 16;
/// Level rays are so cheap that the second-level cache would bound a block of one view.
template <RayKind kind>
constexpr int block_views = kind == RayKind::level ? 2 : 1;

/// The blocks for which a multiprocessor must have registers. Only some hold over 1024 threads.
template <RayKind kind>
#if __CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900
constexpr int resident_blocks = 2;
#else
constexpr int resident_blocks = 2 / block_views<kind>;
#endif

/// Where a warp's rays meet one plane: between two columns of voxels, with its first row at
/// `height`.
struct alignas(16) Crossing {
  const float* lower;
  const float* upper;
  float lower_share;
  float upper_share;
  float height;
  float rise;

  __device__ static Crossing of(const Projecting& p, const ColumnRays& rays, int plane,
                                int first_row) {
    const ColumnPair pair = voxels_at(p, rays, plane);
    const auto k = static_cast<float>(plane);
    return {pair.lower,
            pair.upper,
            pair.lower_share,
            pair.upper_share,
            fmaf(static_cast<float>(first_row), rays.rise_at(k), rays.height_at(k, p.first_slice)),
            rays.rise_at(k)};
  }
};

template <int each>
__device__ void add_level(const Crossing& crossing, int depth, float (&sums)[each]) {
  const int first = static_cast<int>(crossing.height);
  const int z = first + static_cast<int>(threadIdx.x);
  const float* lower = crossing.lower + z;
  const float* upper = crossing.upper + z;
  const auto add = [&](int n) {
    sums[n] = fmaf(crossing.upper_share, __ldg(upper + n * warp),
                   fmaf(crossing.lower_share, __ldg(lower + n * warp), sums[n]));
  };
  if (first >= 0 && first + each * warp <= depth) {
#pragma unroll
    for (int n = 0; n < each; ++n) add(n);
  } else {
#pragma unroll
    for (int n = 0; n < each; ++n) {
      if (static_cast<unsigned>(z + n * warp) < static_cast<unsigned>(depth)) add(n);
    }
  }
}

template <RayKind kind, int each>
__global__ void __launch_bounds__(warp* block_columns* block_views<kind>, resident_blocks<kind>)
    upright_kernel(const __grid_constant__ Projecting p) {
  __shared__ Crossing of_block[block_views<kind>][block_columns][warp];
  Crossing* crossings = of_block[threadIdx.z][threadIdx.y];
  const auto lane = static_cast<int>(threadIdx.x);
  const auto view = static_cast<int>(blockIdx.x * block_views<kind> + threadIdx.z);
  const auto column = static_cast<int>(blockIdx.y * block_columns + threadIdx.y);
  const bool is_used = column < p.columns && view < p.views;
  const std::ptrdiff_t line = is_used ? p.line_of(view, column) : 0;
  const int first_row = p.first_row + static_cast<int>(blockIdx.z) * warp * each;
  const int end_row = min(first_row + warp * each, p.first_row + p.row_count);
  const StepRange planes =
      is_used ? planes_of(p, p.rays[line], first_row, end_row - 1) : StepRange{};

  float sums[each] = {};
  for (int first = 0; first < max(p.nx, p.ny); first += warp) {
    // The views of a block share their voxels only while they keep in step.
    block_views<kind> > 1 ? __syncthreads() : __syncwarp();
    // Each lane finds one crossing for all.
    crossings[lane] = Crossing::of(p, ColumnRays(p.rays[line]),
                                   max(min(first + lane, planes.end - 1), 0), first_row);
    __syncwarp();
#pragma unroll 1
    for (int n = max(planes.first - first, 0); n < min(planes.end - first, warp); ++n) {
      const Crossing c = crossings[n];
      if constexpr (kind == RayKind::level) {
        add_level(c, p.depth, sums);
      } else {
        add_column({c.lower, c.upper, c.lower_share, c.upper_share, p.depth},
                   fmaf(static_cast<float>(lane), c.rise, c.height), c.rise, sums);
      }
    }
  }

  const ColumnRays rays = p.rays[line];
  float* pixels = p.pixels + line * p.rows;
#pragma unroll
  for (int n = 0; n < each; ++n) {
    const int row = first_row + lane + n * warp;
    if (is_used && row < end_row) pixels[row] += rays.length_of(row, p.voxel.z) * sums[n];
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

template <RayKind kind>
void launch(const Projecting& p, runtime::CudaWorker& worker) {
  const dim3 threads(warp, block_columns, block_views<kind>);
  // Neighbouring views run together, because they cross much the same voxels.
  const auto blocks = [&](int each) {
    return dim3(divide_up(p.views, block_views<kind>), divide_up(p.columns, block_columns),
                divide_up(p.row_count, warp * each));
  };
  if constexpr (kind == RayKind::general) {
    general_kernel<<<blocks(1), threads, 0, worker.stream()>>>(p);
  } else {
    with_places_each<1, 4, 8>(p.row_count, [&](auto places) {
      constexpr int each = decltype(places)::value;
      upright_kernel<kind, each><<<blocks(each), threads, 0, worker.stream()>>>(p);
    });
  }
}

}  // namespace

void project_forward(RayKind kind, const Projecting& p, runtime::CudaWorker& worker) {
  if (kind == RayKind::level) launch<RayKind::level>(p, worker);
  if (kind == RayKind::upright) launch<RayKind::upright>(p, worker);
  if (kind == RayKind::general) launch<RayKind::general>(p, worker);
  runtime::check_cuda(cudaGetLastError(), "projecting");
}

}  // namespace asterism::projector
