#include <algorithm>

#include "codelets/fourier/inversion/invert.hpp"
#include "codelets/fourier/spectra/transform.hpp"
#include "runtime/cuda/cuda_worker.hpp"

namespace asterism::fourier {
namespace {

// A block's threads take 8 neighbouring lines, whose other ends are close together in memory.
constexpr int tile_length = 32;
constexpr int tile_lines = 8;

template <class Pass>
__global__ void load_kernel(const __grid_constant__ Pass pass, int first, int count,
                            cufftComplex* lines) {
  const int length = pass.boxes.padded_box;
  const auto i = static_cast<int>(blockIdx.x * tile_length + threadIdx.x);
  const auto line = static_cast<int>(blockIdx.y * tile_lines + threadIdx.y);
  if (i >= length || line >= count) return;
  const int outer = (first + line) / pass.inner();
  const int inner = (first + line) % pass.inner();
  const int k = i <= length / 2 ? i : i - length;
  const Complex value = abs(k) <= pass.reach(outer, inner) ? pass.load(outer, inner, k) : Complex{};
  lines[line * length + i] = {value.re, value.im};
}

template <class Pass>
__global__ void store_kernel(const __grid_constant__ Pass pass, int first, int count,
                             const cufftComplex* lines) {
  const int length = pass.boxes.padded_box;
  const auto voxel = static_cast<int>(blockIdx.x * tile_length + threadIdx.x);
  const auto line = static_cast<int>(blockIdx.y * tile_lines + threadIdx.y);
  if (voxel >= pass.boxes.box || line >= count) return;
  const cufftComplex value = lines[line * length + wrapped(voxel - pass.boxes.box / 2, length)];
  pass.store((first + line) / pass.inner(), (first + line) % pass.inner(), voxel,
             {value.x, value.y});
}

}  // namespace

template <class Pass>
void invert(const Pass& pass, runtime::CudaWorker& worker) {
  const int length = pass.boxes.padded_box;
  const int chunk = std::min(
      static_cast<int>(runtime::CudaWorker::workspace_budget / (length * sizeof(cufftComplex))),
      8192);
  auto* lines = worker.workspace<cufftComplex>(static_cast<std::size_t>(chunk) * length);
  const dim3 tile(tile_length, tile_lines);
  const int total = pass.outer() * pass.inner();
  for (int first = 0; first < total; first += chunk) {
    const int count = std::min(chunk, total - first);
    const int rows = divide_up(count, tile_lines);
    load_kernel<<<dim3(divide_up(length, tile_length), rows), tile, 0, worker.stream()>>>(
        pass, first, count, lines);
    worker.transform(lines, 1, length, chunk, CUFFT_INVERSE);
    store_kernel<<<dim3(divide_up(pass.boxes.box, tile_length), rows), tile, 0, worker.stream()>>>(
        pass, first, count, lines);
  }
  runtime::check_cuda(cudaGetLastError(), "transforming the volume");
}

template void invert(const PassY&, runtime::CudaWorker&);
template void invert(const PassZ&, runtime::CudaWorker&);
template void invert(const PassX&, runtime::CudaWorker&);

}  // namespace asterism::fourier
