// Projection on a GPU. Pairs of images pass through a scratch that stays in the L2 cache.

#include <algorithm>

#include "codelets/project/slices.hpp"
#include "runtime/cuda/cuda_worker.hpp"

namespace asterism::project {
namespace {

/// Some pairs of images, from the first image on.
struct PairChunk {
  int first;
  /// As [pair][v or y][u or x], in FFT order.
  Complex* squares;

  /// In the square of the calling block.
  [[nodiscard]] __device__ Complex& at(int box, int column, int row) const {
    return squares[(static_cast<std::size_t>(blockIdx.z) * box + fft::wrapped(row, box)) * box +
                   fft::wrapped(column, box)];
  }
  [[nodiscard]] __device__ int image(int part) const {
    return first + 2 * static_cast<int>(blockIdx.z) + part;
  }
};

__device__ int2 place_of_thread() {
  return {static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x),
          static_cast<int>(blockIdx.y * blockDim.y + threadIdx.y)};
}

/// False if the thread has no sample, or if another has the opposite one and sees to both.
__device__ bool find_sample(int box, int& u, int& v) {
  const int2 place = place_of_thread();
  u = place.x;
  v = 2 * place.y <= box ? place.y : place.y - box;
  return 2 * u <= box && place.y < box && (v >= 0 || (u > 0 && 2 * u < box));
}

/// Its factor is 0 if there is no such image or sample.
__device__ SliceSample sample_of(const Slicing& s, int image, int u, int v) {
  SliceSample sample{};
  if (image >= s.count || 4 * (u * u + v * v) > s.box * s.box) return sample;
  const CentralSlice& slice = s.slices[image];
  const auto x = static_cast<float>(u);
  const auto y = static_cast<float>(v);
  sample.side = side_at(slice, x, y);
#pragma unroll
  for (int axis = 0; axis < 3; ++axis) {
    locate(sample.side * coordinate(slice, axis, x, y), axis, s.spectrum.radius, sample.cell[axis],
           sample.fraction[axis]);
  }
  float size = 0;
  float turns = 0;
  optics_at(slice, x, y, size, turns);
  sample.factor = {size * cosine_of_turns(turns), size * sine_of_turns(turns)};
  return sample;
}

__global__ void gather_kernel(const __grid_constant__ Slicing s, PairChunk chunk) {
  int u = 0;
  int v = 0;
  if (!find_sample(s.box, u, v)) return;
  Complex values[2]{};
#pragma unroll
  for (int part = 0; part < 2; ++part) {
    const SliceSample sample = sample_of(s, chunk.image(part), u, v);
    if (!sample.counts()) continue;
    Complex sum{};
    const auto add = [&](const Complex& neighbour, float weight) {
      const float2 value = __ldg(reinterpret_cast<const float2*>(&neighbour));
      sum = {sum.re + weight * value.x, sum.im + weight * value.y};
    };
    visit_plane(s.spectrum, sample, false, add);
    visit_plane(s.spectrum, sample, true, add);
    values[part] = with_factor(sample, sum);
  }
  join_pair(values[0], values[1], chunk.at(s.box, u, v), chunk.at(s.box, -u, -v));
}

__global__ void scatter_kernel(const __grid_constant__ Slicing s, PairChunk chunk) {
  int u = 0;
  int v = 0;
  if (!find_sample(s.box, u, v)) return;
  for (int part = 0; part < 2; ++part) {
    const SliceSample sample = sample_of(s, chunk.image(part), u, v);
    if (!sample.counts()) continue;
    const Complex value = with_adjoint_factor(
        sample, part_of_pair(part == 1, chunk.at(s.box, u, v), chunk.at(s.box, -u, -v)));
    const auto add = [&](Complex& sum, float weight) {
#if __CUDA_ARCH__ >= 900
      atomicAdd(reinterpret_cast<float2*>(&sum), float2{weight * value.re, weight * value.im});
#else
      atomicAdd(&sum.re, weight * value.re);
      atomicAdd(&sum.im, weight * value.im);
#endif
    };
    visit_plane(s.spectrum, sample, false, add);
    visit_plane(s.spectrum, sample, true, add);
  }
}

/// Copies between the squares and the images.
template <bool writes_images>
__global__ void pixels_kernel(const __grid_constant__ Slicing s, PairChunk chunk) {
  const int2 pixel = place_of_thread();
  if (pixel.x >= s.box || pixel.y >= s.box) return;
  Complex& value = chunk.at(s.box, pixel.x - s.box / 2, pixel.y - s.box / 2);
  float parts[2] = {writes_images ? value.re : 0, writes_images ? value.im : 0};
#pragma unroll
  for (int part = 0; part < 2; ++part) {
    if (chunk.image(part) >= s.count) break;
    float* stored = s.row(chunk.image(part), pixel.y) + pixel.x;
    if constexpr (writes_images) {
      __stcs(stored, s.updates ? *stored - parts[part] : parts[part]);
    } else {
      parts[part] = __ldcs(stored);
    }
  }
  if constexpr (!writes_images) value = {parts[0], parts[1]};
}

/// Each chunk goes through one kernel, the FFT and another kernel.
void transform_pairs(const Slicing& s, bool is_adjoint, runtime::CudaWorker& worker) {
  constexpr int most_pairs = 1024;
  const auto square = static_cast<std::size_t>(s.box) * s.box;
  const auto fitting =
      static_cast<int>(runtime::CudaWorker::workspace_budget / 2 / sizeof(Complex) / square);
  // Powers of two, so that few plans are made.
  int pairs = 1;
  while (2 * pairs <= std::min(fitting, most_pairs) && 2 * pairs < s.count) pairs *= 2;
  PairChunk chunk{0, worker.workspace<Complex>(pairs * square)};
  const auto launch = [&](auto* kernel, int columns, const dim3& threads) {
    const dim3 blocks(divide_up<int>(columns, threads.x), divide_up<int>(s.box, threads.y), pairs);
    kernel<<<blocks, threads, 0, worker.stream()>>>(s, chunk);
  };
  // A warp's samples lie close together in the spectrum, and its pixels in a row.
  const dim3 patch(8, 16);
  const dim3 rows(32, 8);
  for (; chunk.first < s.count; chunk.first += 2 * pairs) {
    is_adjoint ? launch(pixels_kernel<false>, s.box, rows)
               : launch(gather_kernel, s.box / 2 + 1, patch);
    worker.transform(reinterpret_cast<cufftComplex*>(chunk.squares), s.box, s.box, pairs,
                     is_adjoint ? CUFFT_FORWARD : CUFFT_INVERSE);
    is_adjoint ? launch(scatter_kernel, s.box / 2 + 1, patch)
               : launch(pixels_kernel<true>, s.box, rows);
  }
  runtime::check_cuda(cudaGetLastError(), "projecting a map");
}

}  // namespace

void project_slices(const Slicing& s, runtime::CudaWorker& worker) {
  transform_pairs(s, false, worker);
}

void insert_slices(const Slicing& s, runtime::CudaWorker& worker) {
  if (!s.updates) {
    runtime::check_cuda(
        cudaMemsetAsync(s.spectrum.values, 0, s.spectrum.size() * sizeof(Complex), worker.stream()),
        "clearing a spectrum");
  }
  transform_pairs(s, true, worker);
}

}  // namespace asterism::project
