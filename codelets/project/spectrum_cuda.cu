#include <algorithm>

#include "codelets/project/spectrum.hpp"
#include "runtime/cuda/cuda_worker.hpp"

namespace asterism::project {
namespace {

// A warp has 4 elements of each of 8 lines, which fills its sectors whichever way the lines run.
constexpr int elements_per_block = 4;
constexpr int lines_per_block = 64;

/// Copies the lines from `first` on into the scratch, or back from it.
template <bool loads>
__global__ void lines_kernel(const __grid_constant__ MapTransform t, int axis, int first,
                             Complex* scratch) {
  const auto i = static_cast<int>(blockIdx.x * elements_per_block + threadIdx.x);
  const auto n = static_cast<int>(blockIdx.y * lines_per_block + threadIdx.y);
  if (i >= t.spectrum.padded_box()) return;
  Complex& value = scratch[n * t.spectrum.padded_box() + i];
  const bool exists = first + n < t.count_lines(axis);
  if constexpr (loads) {
    value = exists ? t.load(t.line(axis, first + n), i) : Complex{};
  } else if (exists) {
    t.store(t.line(axis, first + n), i, value);
  }
}

}  // namespace

void transform_map(const MapTransform& t, runtime::CudaWorker& worker) {
  const int length = t.spectrum.padded_box();
  const auto fitting = static_cast<int>(runtime::CudaWorker::workspace_budget / sizeof(Complex) /
                                        (length * lines_per_block));
  const dim3 blocks(divide_up(length, elements_per_block),
                    std::min(fitting, divide_up(t.count_lines(2), lines_per_block)));
  const dim3 threads(elements_per_block, lines_per_block);
  const auto lines = static_cast<int>(blocks.y * lines_per_block);
  auto* scratch = worker.workspace<Complex>(static_cast<std::size_t>(lines) * length);
  for (int pass = 0; pass < 3; ++pass) {
    const int axis = t.axis_of(pass);
    for (int first = 0; first < t.count_lines(axis); first += lines) {
      lines_kernel<true><<<blocks, threads, 0, worker.stream()>>>(t, axis, first, scratch);
      worker.transform(reinterpret_cast<cufftComplex*>(scratch), 1, length, lines,
                       t.is_adjoint ? CUFFT_INVERSE : CUFFT_FORWARD);
      lines_kernel<false><<<blocks, threads, 0, worker.stream()>>>(t, axis, first, scratch);
    }
  }
  runtime::check_cuda(cudaGetLastError(), "transforming a map");
}

}  // namespace asterism::project
