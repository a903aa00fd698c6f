#pragma once

#include <cstdint>

#include "codelets/fourier/insertion/footprint.hpp"
#include "runtime/cuda/cuda_worker.hpp"

// The loop that all GPU insertion kernels share. One warp owns an octant of a brick in shared
// memory and goes through the views that cut it, so the inner loops need no barrier across warps
// and no global atomics.
namespace asterism::fourier::octants {

inline constexpr int warp_size = 32;
inline constexpr unsigned whole_warp = 0xffffffffU;
// The most warps that leave a thread the 80 registers which the blob needs.
inline constexpr int warps_per_block = 2;
inline constexpr int blocks_per_sm = 12;
inline constexpr int edge = brick_edge / 2;
inline constexpr int voxels = edge * edge * edge;

/// What one warp keeps in shared memory.
struct Octant {
  float re[voxels];
  float im[voxels];
  float weight[voxels];
  std::uint16_t list[voxels];

  // Spreads columns along y and z over the banks.
  __device__ static int slot(int voxel) { return voxel ^ ((voxel >> 5) * 5 & 31); }

  __device__ void add(int voxel, const Sample& sample) {
    const int i = slot(voxel);
    re[i] += sample.re;
    im[i] += sample.im;
    weight[i] += sample.weight;
  }
};

/// Packs the voxels of all 64 columns into the octant's list, so that no lane idles in the gather.
template <class SomeColumns>
__device__ int list_voxels(const SomeColumns& columns, int lane, Octant& octant) {
  const Columns<edge>::Run runs[] = {columns.run(2 * lane), columns.run(2 * lane + 1)};
  const int own = runs[0].count + runs[1].count;
  int end = own;
  // The instruction tells whether there is such a lane, which CUDA's function does not pass on.
#pragma unroll
  for (int distance = 1; distance < warp_size; distance *= 2) {
    asm volatile(
        "{.reg .pred p; .reg .s32 before; shfl.sync.up.b32 before|p, %0, %1, 0, -1;"
        "@p add.s32 %0, %0, before;}"
        : "+r"(end)
        : "r"(distance));
  }
  std::uint16_t* first = octant.list + end - own;
  std::uint16_t* second = first + runs[0].count;
#pragma unroll
  for (int i = 0; i < edge; ++i) {
    const int step = i * columns.stride();
    if (i < runs[0].count) first[i] = static_cast<std::uint16_t>(runs[0].first + step);
    if (i < runs[1].count) second[i] = static_cast<std::uint16_t>(runs[1].first + step);
  }
  __syncwarp();
  return __shfl_sync(whole_warp, end, warp_size - 1);
}

/// Asks for the samples around the stencil at `offset`, which arrive while the voxels are listed.
__device__ inline void prefetch_around(const Sample* centre, int offset, int pitch, int lane) {
  constexpr int rows = 13;
  const Sample* line = centre + (offset + (lane / 2 - 5) * pitch + (lane % 2 * 8 - 2));
  if (lane < 2 * rows) asm volatile("prefetch.global.L2 [%0];" ::"l"(line));
}

// Atomic only because the parts of a central brick end at any time.
__device__ inline void add_to_brick(const Octant& octant, const Index3& corner, int lane,
                                    Brick& brick) {
  for (int voxel = lane; voxel < voxels; voxel += warp_size) {
    const int from = Octant::slot(voxel);
    if (octant.weight[from] == 0 && octant.re[from] == 0 && octant.im[from] == 0) continue;
    const int to =
        dot(corner + voxel_of<edge>(voxel), Index3{1, brick_edge, brick_edge * brick_edge});
    atomicAdd(&brick.re[to], octant.re[from]);
    atomicAdd(&brick.im[to], octant.im[from]);
    atomicAdd(&brick.weight[to], octant.weight[from]);
  }
}

/// For each view within `method.reach` of an octant, `method.add` adds to the octant's sums.
template <class Method>
__global__ void __launch_bounds__(warps_per_block* warp_size, blocks_per_sm)
    insert_kernel(const __grid_constant__ Insertion insertion,
                  const __grid_constant__ Method method) {
  __shared__ Octant octants[warps_per_block];
  const int lane = static_cast<int>(threadIdx.x);
  const unsigned warp = blockIdx.x * warps_per_block + threadIdx.y;
  Octant& octant = octants[threadIdx.y];
  const BrickPart share = insertion.shares[warp / 8];
  const Index3 corner = edge * voxel_of<2>(static_cast<int>(warp % 8));
  const Index3 origin = share.origin + corner;

  for (int i = lane; i < voxels; i += warp_size) octant.re[i] = octant.im[i] = octant.weight[i] = 0;
  __syncwarp();

  const auto surface_of = [&](int view) {
    const float4 stored = __ldg(reinterpret_cast<const float4*>(insertion.surfaces) + view);
    return Surface{{stored.x, stored.y, stored.z}, Method::is_flat ? 0 : stored.w};
  };
  const int end = insertion.view_count * (share.part + 1) / share.parts;
  for (int first = insertion.view_count * share.part / share.parts; first < end;
       first += warp_size) {
    const bool hit = first + lane < end && touches_cube<edge>(cut_cube<edge>(
                                               surface_of(first + lane), origin, method.reach));
    for (unsigned hits = __ballot_sync(whole_warp, hit); hits != 0; hits &= hits - 1) {
      const int view = first + __ffs(static_cast<int>(hits)) - 1;
      method.add(insertion, insertion.views[view], surface_of(view), origin, lane, octant);
      __syncwarp();
    }
  }
  add_to_brick(octant, corner, lane, insertion.bricks[share.brick]);
}

template <class Method>
void launch(const Insertion& insertion, const Method& method, runtime::CudaWorker& worker) {
  const auto blocks = static_cast<unsigned>(insertion.share_count * 8 / warps_per_block);
  insert_kernel<<<blocks, dim3(warp_size, warps_per_block), 0, worker.stream()>>>(insertion,
                                                                                  method);
  runtime::check_cuda(cudaGetLastError(), "inserting images");
}

}  // namespace asterism::fourier::octants
