#include <algorithm>

#include "codelets/backproject/filtered.hpp"
#include "runtime/cuda/cuda_worker.hpp"

namespace asterism::backproject {
namespace {

constexpr int threads = 256;
constexpr int group_pairs = slice_group / 2;

/// Some lines of the block, which are numbered by view and then by pair of rows.
struct Chunk {
  cufftComplex* values;
  int length;
  int pairs_per_view;
  int first;
  int count;
};

__global__ void load_kernel(const __grid_constant__ Filtering f, Chunk chunk) {
  const int line = chunk.first + static_cast<int>(blockIdx.x);
  const WeightedRow first(f, line / chunk.pairs_per_view, 2 * (line % chunk.pairs_per_view));
  const WeightedRow second(f, line / chunk.pairs_per_view, 2 * (line % chunk.pairs_per_view) + 1);
  for (auto i = static_cast<int>(threadIdx.x); i < chunk.length; i += threads) {
    chunk.values[blockIdx.x * chunk.length + i] = {first.padded(f, i), second.padded(f, i)};
  }
}

__global__ void multiply_kernel(const float* __restrict__ response, Chunk chunk) {
  for (auto i = static_cast<int>(threadIdx.x); i < chunk.length; i += threads) {
    cufftComplex& value = chunk.values[blockIdx.x * chunk.length + i];
    value = {response[i] * value.x, response[i] * value.y};
  }
}

// Neighbouring threads take neighbouring lines, which are neighbours in the result.
__global__ void store_kernel(const __grid_constant__ Filtering f, Chunk chunk) {
  const auto line = static_cast<int>(blockIdx.x * group_pairs + threadIdx.x);
  const int x =
      greater(f.first_column, 0) + static_cast<int>(blockIdx.y * blockDim.y + threadIdx.y);
  if (line >= chunk.count || x >= lesser(f.extended_width, f.first_column + f.layout.columns))
    return;
  const int view = (chunk.first + line) / chunk.pairs_per_view;
  const int row = 2 * ((chunk.first + line) % chunk.pairs_per_view);
  const cufftComplex value = chunk.values[line * chunk.length + x];
  float* out = f.filtered + f.layout.start_of(view, row / slice_group) +
               static_cast<std::ptrdiff_t>(x - f.first_column) * f.layout.pitch() +
               row % slice_group;
  out[0] = value.x;
  if (row + 1 < f.layout.rows) out[1] = value.y;
}

}  // namespace

void filter_rows(const Filtering& f, runtime::CudaWorker& worker) {
  runtime::check_cuda(
      cudaMemsetAsync(f.filtered, 0, f.layout.size() * sizeof(float), worker.stream()),
      "filtering");
  Chunk chunk{nullptr, std::max(f.length, f.extended_width), divide_up(f.layout.rows, 2), 0, 0};
  // Always the same count, stale lines and all, so that one plan serves the whole run.
  const auto most = static_cast<int>(std::min<std::size_t>(
      runtime::CudaWorker::workspace_budget / (chunk.length * sizeof(cufftComplex)), 8192));
  chunk.values = worker.workspace<cufftComplex>(static_cast<std::size_t>(most) * chunk.length);
  const int lines = f.layout.views * chunk.pairs_per_view;
  const dim3 tile(group_pairs, threads / group_pairs);
  for (; chunk.first < lines; chunk.first += most) {
    chunk.count = std::min(most, lines - chunk.first);
    load_kernel<<<chunk.count, threads, 0, worker.stream()>>>(f, chunk);
    if (f.length > 0) {
      worker.transform(chunk.values, 1, f.length, most, CUFFT_FORWARD);
      multiply_kernel<<<chunk.count, threads, 0, worker.stream()>>>(f.response, chunk);
      worker.transform(chunk.values, 1, f.length, most, CUFFT_INVERSE);
    }
    const dim3 tiles(divide_up(chunk.count, group_pairs),
                     divide_up<int>(std::min(f.extended_width, f.layout.columns), tile.y));
    store_kernel<<<tiles, tile, 0, worker.stream()>>>(f, chunk);
  }
  runtime::check_cuda(cudaGetLastError(), "filtering");
}

}  // namespace asterism::backproject
