#include "codelets/scan/normalise.hpp"
#include "runtime/cuda_worker.hpp"

namespace asterism::scan {
namespace {

/// A block for each row.
template <class Raw>
__global__ void normalise_kernel(const __grid_constant__ Normalisation n) {
  const auto view = static_cast<int>(blockIdx.x / n.lines.rows);
  const auto row = static_cast<int>(blockIdx.x % n.lines.rows);
  const RawRow<Raw> raw(n, view, row);
  float* out = n.lines.row(view, row);
  PixelCounts counts{};
  for (auto x = static_cast<int>(threadIdx.x); x < n.lines.width; x += blockDim.x) {
    float value = raw[x];
    if (!is_finite(value)) {
      value = raw.repaired(x, n.lines.width, n.is_transmission ? 1 : 0);
      ++counts.repaired;
    }
    if (n.is_transmission && value < least_transmission) {
      value = least_transmission;
      ++counts.floored;
    }
    out[x] = n.takes_logarithm ? attenuation_of(value) : value;
  }
  if (counts.repaired > 0) atomicAdd(&n.counts->repaired, counts.repaired);
  if (counts.floored > 0) atomicAdd(&n.counts->floored, counts.floored);
}

}  // namespace

void normalise(const Normalisation& n, runtime::CudaWorker& worker) {
  auto* kernel = n.raw_is_float ? normalise_kernel<float> : normalise_kernel<std::uint16_t>;
  kernel<<<n.lines.views * n.lines.rows, 256, 0, worker.stream()>>>(n);
  runtime::check_cuda(cudaGetLastError(), "normalising the views");
}

}  // namespace asterism::scan
