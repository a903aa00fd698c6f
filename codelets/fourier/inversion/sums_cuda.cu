#include "codelets/fourier/inversion/sums.hpp"
#include "runtime/cuda/cuda_worker.hpp"

namespace asterism::fourier {
namespace {

constexpr int threads = 256;

__global__ void superpose_kernel(const __grid_constant__ Superposition s) {
  const auto i = static_cast<int>(blockIdx.y * threads + threadIdx.x);
  const Vec3 p = converted<float>(s.origins[blockIdx.x] + voxel_of<brick_edge>(i));
  Sample sum{};
  if (dot(p, p) <= s.radius * s.radius) {
    for (int c = 0; c < s.copy_count; ++c)
      add_scaled(sum, s.term(s.copies[c], p), s.copies[c].weight);
  }
  Brick& brick = s.bricks[blockIdx.x];
  brick.re[i] = sum.re;
  brick.im[i] = sum.im;
  brick.weight[i] = sum.weight;
}

__global__ void survey_kernel(const __grid_constant__ RingSurvey survey) {
  // Rings are at least half a voxel wide, and a brick's diagonal is 26 voxels.
  constexpr int span = 64;
  __shared__ float weights[span];
  __shared__ int counts[span];
  const auto thread = static_cast<int>(threadIdx.x);
  if (thread < span) {
    weights[thread] = 0;
    counts[thread] = 0;
  }
  __syncthreads();

  const Index3 origin = survey.origins[blockIdx.x];
  const Index3 centre = origin + Index3{brick_edge / 2, brick_edge / 2, brick_edge / 2};
  const int first_ring = survey.rings.of(dot(centre, centre)) - span / 2;
  for (int i = thread; i < brick_voxels; i += threads) {
    const Index3 p = origin + voxel_of<brick_edge>(i);
    if (dot(p, p) > survey.rings.cutoff) continue;
    const int ring = survey.rings.of(dot(p, p)) - first_ring;
    atomicAdd(&weights[ring], survey.bricks[blockIdx.x].weight[i]);
    atomicAdd(&counts[ring], 1);
  }
  __syncthreads();

  if (thread < span && counts[thread] > 0) {
    RingTotal& total = survey.totals[first_ring + thread];
    atomicAdd(&total.weight, static_cast<double>(weights[thread]));
    atomicAdd(&total.voxels, static_cast<double>(counts[thread]));
  }
}

}  // namespace

void clear_bricks(Brick* bricks, int count, runtime::CudaWorker& worker) {
  runtime::check_cuda(cudaMemsetAsync(bricks, 0, count * sizeof(Brick), worker.stream()),
                      "clearing the volume");
}

void superpose(const Superposition& superposition, runtime::CudaWorker& worker) {
  const dim3 blocks(superposition.brick_count, brick_voxels / threads);
  superpose_kernel<<<blocks, threads, 0, worker.stream()>>>(superposition);
  runtime::check_cuda(cudaGetLastError(), "symmetrising the volume");
}

void survey_rings(const RingSurvey& survey, runtime::CudaWorker& worker) {
  survey_kernel<<<survey.brick_count, threads, 0, worker.stream()>>>(survey);
  runtime::check_cuda(cudaGetLastError(), "summing the weights");
}

}  // namespace asterism::fourier
