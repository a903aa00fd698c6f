#include <cub/block/block_reduce.cuh>

#include "codelets/fourier/inversion/correct.hpp"
#include "runtime/cuda/cuda_worker.hpp"

namespace asterism::fourier {
namespace {

constexpr int section_threads = 512;

/// Calls `body(voxel, r2)` for this thread's share of its block's section.
template <class Body>
__device__ void for_each_voxel(const io::StridedImages& map, Body body) {
  const auto squared = [&](int i) {
    return static_cast<std::size_t>((i - map.width / 2) * (i - map.width / 2));
  };
  const auto z = static_cast<int>(blockIdx.x);
  for (int i = static_cast<int>(threadIdx.x); i < map.width * map.height; i += section_threads) {
    const int x = i % map.width;
    const int y = i / map.width;
    body(*reinterpret_cast<float*>(map.row_of(z, y) + x * map.column_stride),
         squared(x) + squared(y) + squared(z));
  }
}

__global__ void sum_outside(io::StridedImages map, const float* outside, double* totals) {
  double sum = 0;
  double weight = 0;
  for_each_voxel(map, [&](float voxel, std::size_t r2) {
    sum += static_cast<double>(outside[r2]) * voxel;
    weight += outside[r2];
  });
  using Reduce = cub::BlockReduce<double, section_threads>;
  __shared__ Reduce::TempStorage storage[2];
  sum = Reduce(storage[0]).Sum(sum);
  weight = Reduce(storage[1]).Sum(weight);
  if (threadIdx.x != 0) return;
  atomicAdd(&totals[0], sum);
  atomicAdd(&totals[1], weight);
}

__global__ void correct_voxels(io::StridedImages map, RadialCorrection correction,
                               const double* totals) {
  const auto background =
      static_cast<float>(correction.outside != nullptr ? totals[0] / totals[1] : 0);
  for_each_voxel(
      map, [&](float& voxel, std::size_t r2) { voxel = correction.apply(voxel, r2, background); });
}

}  // namespace

void correct_on_gpu(const io::StridedImages& map, const RadialCorrection& correction) {
  const std::size_t table = correction.size * sizeof(float);
  runtime::use_gpu_directly(map.device.number, 2 * (sizeof(double) + table), [&](void* scratch) {
    const auto upload = [&](const float* from, float* to) {
      runtime::check_cuda(
          cudaMemcpyAsync(to, from, table, cudaMemcpyHostToDevice, cudaStreamPerThread),
          "correcting the map");
      return to;
    };
    auto* totals = static_cast<double*>(scratch);
    auto* tables = reinterpret_cast<float*>(totals + 2);
    const auto sections = static_cast<unsigned>(map.count);
    RadialCorrection there{upload(correction.gain, tables), nullptr, correction.size};
    if (correction.outside != nullptr) {
      there.outside = upload(correction.outside, tables + correction.size);
      cudaMemsetAsync(totals, 0, 2 * sizeof(double), cudaStreamPerThread);
      sum_outside<<<sections, section_threads, 0, cudaStreamPerThread>>>(map, there.outside,
                                                                         totals);
    }
    correct_voxels<<<sections, section_threads, 0, cudaStreamPerThread>>>(map, there, totals);
  });
}

}  // namespace asterism::fourier
