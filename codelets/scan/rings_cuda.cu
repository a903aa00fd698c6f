#include <algorithm>
#include <cub/device/device_segmented_radix_sort.cuh>

#include "codelets/scan/lines.hpp"
#include "runtime/cuda/cuda_worker.hpp"

namespace asterism::scan {
namespace {

constexpr int threads = 128;

/// Blocks run over views or ranks, then over the columns of several rows, one row after another.
struct SinogramPlace {
  int along = static_cast<int>(blockIdx.y * threads + threadIdx.x);
  int column = static_cast<int>(blockIdx.x);
};

__global__ void gather_kernel(const __grid_constant__ LineIntegrals lines, int first_row,
                              float* values, int* views, int* starts) {
  const SinogramPlace p;
  if (p.along >= lines.views) return;
  const int i = p.column * lines.views + p.along;
  // Adding zero makes -0 and 0 one key.
  values[i] =
      lines.kept_row(p.along, first_row + p.column / lines.width)[p.column % lines.width] + 0.0F;
  views[i] = p.along;
  if (p.along == 0) starts[p.column + 1] = i + lines.views;
  if (i == 0) starts[0] = 0;
}

// The median is the largest value that no more than half of the others are below.
__global__ void median_kernel(const __grid_constant__ RingFilter f, int first_row,
                              const float* __restrict__ sorted, const int* __restrict__ views) {
  extern __shared__ float window[];
  const SinogramPlace p;
  if (p.along >= f.lines.views) return;
  const int x = p.column % f.lines.width;
  float* own = window + threadIdx.x;
  for (int i = 0; i < f.window; ++i)
    own[i * threads] = sorted[(p.column - x + f.neighbour(x, i)) * f.lines.views + p.along];

  constexpr int together = 7;
  float median = -INFINITY;
  for (int first = 0; first < f.window; first += together) {
    float candidates[together];
    int below[together] = {};
    for (int k = 0; k < together; ++k) candidates[k] = own[min(first + k, f.window - 1) * threads];
    for (int i = 0; i < f.window; ++i) {
      for (int k = 0; k < together; ++k) below[k] += own[i * threads] < candidates[k] ? 1 : 0;
    }
    for (int k = 0; k < together; ++k)
      median = below[k] <= f.window / 2 ? fmaxf(median, candidates[k]) : median;
  }
  f.lines.kept_row(views[p.column * f.lines.views + p.along],
                   first_row + p.column / f.lines.width)[x] = median;
}

}  // namespace

void remove_rings(const RingFilter& f, runtime::CudaWorker& worker) {
  const LineIntegrals& lines = f.lines;
  constexpr std::size_t arrays = 4;
  constexpr std::size_t sort_bytes = 4096;
  const std::size_t sinogram = static_cast<std::size_t>(lines.views) * lines.width;
  const auto chunk = static_cast<int>(std::clamp<std::size_t>(
      runtime::CudaWorker::workspace_budget / ((arrays + 1) * sinogram * sizeof(float)), 1,
      lines.kept));
  const std::size_t size = chunk * sinogram;
  auto* scratch =
      worker.workspace<float>(sort_bytes / sizeof(float) + arrays * size + chunk * lines.width + 1);
  float* floats = scratch + sort_bytes / sizeof(float);
  int* ints = reinterpret_cast<int*>(floats + 2 * size);
  int* starts = ints + 2 * size;

  for (int first = 0; first < lines.kept; first += chunk) {
    const int columns = std::min(chunk, lines.kept - first) * lines.width;
    const dim3 blocks(columns, divide_up(lines.views, threads));
    cub::DoubleBuffer<float> values(floats, floats + size);
    cub::DoubleBuffer<int> views(ints, ints + size);
    gather_kernel<<<blocks, threads, 0, worker.stream()>>>(lines, first, values.Current(),
                                                           views.Current(), starts);
    std::size_t bytes = sort_bytes;
    runtime::check_cuda(cub::DeviceSegmentedRadixSort::SortPairs(
                            scratch, bytes, values, views, columns * lines.views, columns, starts,
                            starts + 1, 0, 32, worker.stream()),
                        "sorting a sinogram");
    median_kernel<<<blocks, threads, f.window * threads * sizeof(float), worker.stream()>>>(
        f, first, values.Current(), views.Current());
  }
  runtime::check_cuda(cudaGetLastError(), "removing rings");
}

}  // namespace asterism::scan
