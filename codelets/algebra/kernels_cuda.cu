#include <algorithm>

#include "codelets/algebra/kernels.hpp"
#include "runtime/cuda/cuda_worker.hpp"

namespace asterism::algebra {
namespace {

constexpr int warp = 32;
constexpr int warps = 8;
constexpr int threads = warp * warps;

__global__ void combine_kernel(const __grid_constant__ Combination c) {
  const std::size_t i = static_cast<std::size_t>(blockIdx.x) * threads + threadIdx.x;
  if (i < c.count) c.apply(i);
}

__global__ void product_kernel(const __grid_constant__ ScalarProduct p) {
  __shared__ double of_warps[warps];
  double sum = 0;
#pragma unroll 4
  for (std::size_t i = blockIdx.x * threads + threadIdx.x; i < p.count;
       i += ScalarProduct::parts * threads)
    sum += static_cast<double>(p.x[i]) * p.y[i];
  for (int step = warp / 2; step > 0; step /= 2) sum += __shfl_down_sync(~0U, sum, step);
  if (threadIdx.x % warp == 0) of_warps[threadIdx.x / warp] = sum;
  __syncthreads();
  if (threadIdx.x > 0) return;
  for (int i = 1; i < warps; ++i) sum += of_warps[i];
  p.sums[blockIdx.x] = sum;
}

template <class Step>
__global__ void voxel_kernel(const __grid_constant__ Step step) {
  const auto x = static_cast<int>(blockIdx.y * warps + threadIdx.y);
  if (x >= step.sides.nx) return;
  for (auto z = static_cast<int>(threadIdx.x); z < step.sides.depth; z += warp)
    step.apply(x, static_cast<int>(blockIdx.x), z);
}

template <class Step>
void for_each_voxel(const Step& step, runtime::CudaWorker& worker) {
  voxel_kernel<<<dim3(step.sides.ny, divide_up(step.sides.nx, warps)), dim3(warp, warps), 0,
                 worker.stream()>>>(step);
  runtime::check_cuda(cudaGetLastError(), "taking differences");
}

__global__ void transpose_kernel(const __grid_constant__ Transposition t) {
  __shared__ float tile[warp][warp + 1];
  const auto lane = static_cast<int>(threadIdx.x);
  const int i = static_cast<int>(blockIdx.y) * warp;
  const int j = static_cast<int>(blockIdx.z) * warp;
  for (auto n = static_cast<int>(threadIdx.y); n < warp; n += warps) {
    if (i + n < t.length && j + lane < t.breadth)
      tile[n][lane] = t.from[(i + n) * t.from_stride + j + lane + blockIdx.x * t.from_page];
  }
  __syncthreads();
  for (auto n = static_cast<int>(threadIdx.y); n < warp; n += warps) {
    if (i + lane < t.length && j + n < t.breadth)
      t.to[i + lane + (j + n) * t.to_stride + blockIdx.x * t.to_page] = t.scale * tile[lane][n];
  }
}

}  // namespace

void apply(const Combination& kernel, runtime::CudaWorker& worker) {
  const auto blocks = static_cast<unsigned>(divide_up<std::size_t>(kernel.count, threads));
  combine_kernel<<<blocks, threads, 0, worker.stream()>>>(kernel);
  runtime::check_cuda(cudaGetLastError(), "combining arrays");
}

void apply(const ScalarProduct& kernel, runtime::CudaWorker& worker) {
  product_kernel<<<ScalarProduct::parts, threads, 0, worker.stream()>>>(kernel);
  runtime::check_cuda(cudaGetLastError(), "summing products");
}

void apply(const GradientStep& kernel, runtime::CudaWorker& worker) {
  for_each_voxel(kernel, worker);
}

void apply(const DivergenceStep& kernel, runtime::CudaWorker& worker) {
  for_each_voxel(kernel, worker);
}

void apply(const Transposition& kernel, runtime::CudaWorker& worker) {
  const dim3 blocks(kernel.pages, divide_up(kernel.length, warp), divide_up(kernel.breadth, warp));
  transpose_kernel<<<blocks, dim3(warp, warps), 0, worker.stream()>>>(kernel);
  runtime::check_cuda(cudaGetLastError(), "transposing");
}

}  // namespace asterism::algebra
