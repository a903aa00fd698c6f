#pragma once

#include "codelets/regrid/scatter.hpp"
#include "runtime/cuda/cuda_worker.hpp"

// What the GPU's two scattering kernels share. A thread takes one pixel of one frame. Frames vary
// faster than rows, so that the voxels of one layer stay in the cache.

namespace asterism::regrid {

inline constexpr int warp_lanes = 32;
inline constexpr int block_threads = 4 * warp_lanes;

/// The pixel of a thread.
struct Pixel {
  int column;
  int row;
  int frame;
  PixelValue value;
};

/// Bad pixels come in rows, so one lane adds for all that have its rule.
inline __device__ void tally(frames::Rule rule, double* left_out) {
  const unsigned peers = __match_any_sync(__activemask(), static_cast<unsigned>(rule));
  if (static_cast<int>(threadIdx.x % warp_lanes) == __ffs(static_cast<int>(peers)) - 1)
    atomicAdd(left_out + rule, static_cast<double>(__popc(peers)));
}

/// False if the thread has no pixel, or if that is left out.
template <bool is_corrected, class T>
__device__ bool read_own_pixel(const Scattering& s, const frames::ValidValues<T>& valid,
                               Pixel& pixel) {
  const int column = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  const int row = s.first_row + static_cast<int>(blockIdx.z);
  const auto width = static_cast<std::size_t>(s.width);
  if (column >= s.width || s.mask[row * width + column] != 0) return false;
  const T raw =
      reinterpret_cast<const T*>(s.pixels + blockIdx.y * s.pitch)[blockIdx.z * width + column];
  if (const frames::Rule rule = valid.plain.include(raw) ? frames::no_rule : valid.rule_for(raw);
      rule != frames::no_rule) {
    if (row >= s.first_tallied_row && row < s.end_tallied_row) tally(rule, s.left_out);
    return false;
  }
  pixel = {column, row, static_cast<int>(blockIdx.y), {static_cast<double>(raw), 1}};
  if (is_corrected) pixel.value = s.correct(pixel.value.signal, row * width + column, pixel.frame);
  return !is_corrected || !isnan(pixel.value.signal);
}

template <bool is_corrected>
__device__ void add_to_voxel(const LayerSlab& slab, std::size_t voxel, unsigned count,
                             const PixelValue& value) {
  atomicAdd(slab.signal + voxel, count * value.signal);
  atomicAdd(slab.counts + voxel, count);
  if (is_corrected && slab.normalisation != nullptr)
    atomicAdd(slab.normalisation + voxel, count * value.normalisation);
}

/// Clears the slab if that is asked for. `launch(blocks, valid)` then starts the kernel for the
/// pixels' type.
template <class Launch>
void launch_on_pixels(const Scattering& s, runtime::CudaWorker& worker, Launch launch) {
  const auto clear = [&](auto* sums) {
    if (!s.clears || sums == nullptr) return;
    runtime::check_cuda(cudaMemsetAsync(sums, 0, s.slab.voxels() * sizeof(*sums), worker.stream()),
                        "clearing a slab");
  };
  clear(s.slab.signal);
  clear(s.slab.counts);
  clear(s.slab.normalisation);
  if (s.rows == 0) return;
  const dim3 blocks(divide_up(s.width, block_threads), s.frames, s.rows);
  io::with_exact_type(s.type,
                      [&](auto zero) { launch(blocks, s.validity.of_type<decltype(zero)>()); });
  runtime::check_cuda(cudaGetLastError(), "regridding frames");
}

}  // namespace asterism::regrid
