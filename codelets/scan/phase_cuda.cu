// The filter is real and even, so two views pass through it as one complex image.

#include <algorithm>

#include "codelets/scan/lines.hpp"
#include "runtime/cuda/cuda_worker.hpp"

namespace asterism::scan {
namespace {

constexpr int threads = 256;

/// Blocks run over rows, then columns, then pairs.
struct BlockPlace {
  int x = static_cast<int>(blockIdx.y * threads + threadIdx.x);
  int y = static_cast<int>(blockIdx.x);

  __device__ std::size_t in(const PhaseFilter& f, int row) const {
    return (static_cast<std::size_t>(blockIdx.z) * f.padded_height + row) * f.padded_width + x;
  }
};

__global__ void pad_kernel(const __grid_constant__ PhaseFilter f, int first_pair,
                           cufftComplex* padded) {
  const BlockPlace p;
  if (p.x >= f.padded_width) return;
  const int view = 2 * (first_pair + static_cast<int>(blockIdx.z));
  const int x = edge_padded(p.x, f.lines.width, f.padded_width);
  const int y = edge_padded(p.y, f.lines.rows, f.padded_height);
  padded[p.in(f, p.y)] = {f.lines.row(view, y)[x],
                          f.lines.row(min(view + 1, f.lines.views - 1), y)[x]};
}

__global__ void multiply_kernel(const __grid_constant__ PhaseFilter f, cufftComplex* padded) {
  const BlockPlace p;
  if (p.x >= f.padded_width) return;
  const float response = f.response(p.x, p.y);
  cufftComplex& value = padded[p.in(f, p.y)];
  value = {response * value.x, response * value.y};
}

__global__ void store_kernel(const __grid_constant__ PhaseFilter f, int first_pair,
                             const cufftComplex* padded) {
  const BlockPlace p;
  if (p.x >= f.lines.width) return;
  const int view = 2 * (first_pair + static_cast<int>(blockIdx.z));
  const cufftComplex value = padded[p.in(f, f.lines.first_kept + p.y)];
  f.lines.kept_row(view, p.y)[p.x] = attenuation_of(greater(value.x, least_transmission));
  if (view + 1 < f.lines.views)
    f.lines.kept_row(view + 1, p.y)[p.x] = attenuation_of(greater(value.y, least_transmission));
}

}  // namespace

void retrieve_phase(const PhaseFilter& f, runtime::CudaWorker& worker) {
  const std::size_t size = static_cast<std::size_t>(f.padded_height) * f.padded_width;
  const auto chunk = static_cast<int>(std::clamp<std::size_t>(
      runtime::CudaWorker::workspace_budget / (size * sizeof(cufftComplex)), 1, 256));
  auto* padded = worker.workspace<cufftComplex>(chunk * size);
  const int pairs = divide_up(f.lines.views, 2);
  for (int first = 0; first < pairs; first += chunk) {
    const int count = std::min(chunk, pairs - first);
    const dim3 whole(f.padded_height, divide_up(f.padded_width, threads), count);
    pad_kernel<<<whole, threads, 0, worker.stream()>>>(f, first, padded);
    worker.transform(padded, f.padded_height, f.padded_width, chunk, CUFFT_FORWARD);
    multiply_kernel<<<whole, threads, 0, worker.stream()>>>(f, padded);
    worker.transform(padded, f.padded_height, f.padded_width, chunk, CUFFT_INVERSE);
    store_kernel<<<dim3(f.lines.kept, divide_up(f.lines.width, threads), count), threads, 0,
                   worker.stream()>>>(f, first, padded);
  }
  runtime::check_cuda(cudaGetLastError(), "retrieving the phase");
}

}  // namespace asterism::scan
