#include "codelets/scan/zingers.hpp"
#include "runtime/cuda/cuda_worker.hpp"

namespace asterism::scan {
namespace {

__device__ float finished(const Normalisation& n, float value, PixelCounts& counts) {
  if (n.is_transmission && value < least_transmission) {
    value = least_transmission;
    ++counts.floored;
  }
  return n.takes_logarithm ? attenuation_of(value) : value;
}

/// A block for each row. Zingers have a kernel of their own, since they take many registers.
template <class Raw, bool removes_zingers>
__global__ void normalise_kernel(const __grid_constant__ Normalisation n) {
  const auto view = static_cast<int>(blockIdx.x / n.lines.rows);
  const auto row = static_cast<int>(blockIdx.x % n.lines.rows);
  const RawRow<Raw> raw(n, view, row);
  float* out = n.lines.row(view, row);
  PixelCounts counts{};
  for (auto x = static_cast<int>(threadIdx.x); x < n.lines.width; x += blockDim.x) {
    float value = raw[x];
    if (raw.is_bad(x)) {
      value = raw.repaired(x);
      ++counts.repaired;
    } else if constexpr (removes_zingers) {
      value = without_zinger(raw, x, counts);
    }
    out[x] = n.air.count > 0 ? value : finished(n, value, counts);
  }
  if (n.air.count > 0) {
    __shared__ float air;
    __syncthreads();
    if (threadIdx.x == 0) air = n.air_level(out);
    __syncthreads();
    for (auto x = static_cast<int>(threadIdx.x); x < n.lines.width; x += blockDim.x)
      out[x] = finished(n, n.over_air(out[x], air), counts);
  }
  if (counts.repaired > 0) atomicAdd(&n.counts->repaired, counts.repaired);
  if (counts.floored > 0) atomicAdd(&n.counts->floored, counts.floored);
  if (counts.zingers > 0) atomicAdd(&n.counts->zingers, counts.zingers);
}

template <class Raw>
auto* kernel_for(const Normalisation& n) {
  return n.zinger_threshold > 0 ? normalise_kernel<Raw, true> : normalise_kernel<Raw, false>;
}

}  // namespace

void normalise(const Normalisation& n, runtime::CudaWorker& worker) {
  auto* kernel = n.raw_is_float ? kernel_for<float>(n) : kernel_for<std::uint16_t>(n);
  kernel<<<n.lines.views * n.lines.rows, 256, 0, worker.stream()>>>(n);
  runtime::check_cuda(cudaGetLastError(), "normalising the views");
}

}  // namespace asterism::scan
