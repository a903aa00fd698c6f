// The steps in which each pixel of the result is a function of its own.

#include "codelets/scan/finish.hpp"
#include "codelets/scan/resample.hpp"
#include "runtime/cuda/cuda_worker.hpp"

namespace asterism::scan {
namespace {

/// A block for each row.
template <class Method>
__global__ void fill_kernel(const __grid_constant__ LineIntegrals lines,
                            const __grid_constant__ Method method) {
  const auto view = static_cast<int>(blockIdx.x / lines.rows);
  const auto row = static_cast<int>(blockIdx.x % lines.rows);
  float* out = lines.row(view, row);
  for (auto x = static_cast<int>(threadIdx.x); x < lines.width; x += blockDim.x)
    out[x] = method.at(view, row, x);
}

template <class Method>
void fill(const LineIntegrals& lines, const Method& method, runtime::CudaWorker& worker,
          const char* action) {
  fill_kernel<<<lines.views * lines.rows, 256, 0, worker.stream()>>>(lines, method);
  runtime::check_cuda(cudaGetLastError(), action);
}

}  // namespace

void resample(const PixelBinning& binning, runtime::CudaWorker& worker) {
  fill(binning.to, binning, worker, "binning the views");
}

void resample(const Unrolling& unrolling, runtime::CudaWorker& worker) {
  fill(unrolling.to, unrolling, worker, "turning the views");
}

void finish_slices(const Finishing& finishing, runtime::CudaWorker& worker) {
  fill(finishing.lines, finishing, worker, "finishing the slices");
}

}  // namespace asterism::scan
