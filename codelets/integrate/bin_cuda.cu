#include "codelets/integrate/bin.hpp"
#include "runtime/cuda_worker.hpp"

// A thread block holds one tile of a group of frames. A warp takes a run: each of its four parts
// takes every fourth share, with a frame in each lane.

namespace asterism::integrate {
namespace {

constexpr unsigned warp_lanes = 32;
constexpr unsigned all_lanes = 0xffffffffU;
constexpr unsigned parts = warp_lanes / frame_group;
constexpr unsigned threads = 256;
// The padding puts neighbouring pixels of all the frames in different banks.
constexpr unsigned staged_pitch = tile_pixels + parts;

__global__ void narrow_bounds(Binning b) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < b.frames * b.sums.bins)
    b.clipping.narrow(b.sums, i / b.sums.bins, i % b.sums.bins, b.bounds[i]);
}

// Spare lanes repeat the last frame.
template <class T>
__device__ void stage(const Binning& b, const TilePlace& place, std::size_t first_frame,
                      T* staged) {
#pragma unroll
  for (unsigned first = 0; first < tile_pixels; first += threads) {
    const unsigned pixel = first + threadIdx.x;
    const unsigned row = pixel / tile_columns;
    const unsigned column = pixel % tile_columns;
    if (row >= place.rows || column >= place.columns) continue;
    const std::size_t offset = (place.top + row) * b.tiling.width + place.left + column;
#pragma unroll
    for (unsigned lane = 0; lane < frame_group; ++lane) {
      const std::byte* frame = b.pixels + lesser(first_frame + lane, b.frames - 1) * b.pitch;
      staged[lane * staged_pitch + pixel] = __ldg(reinterpret_cast<const T*>(frame) + offset);
    }
  }
}

template <class T, std::size_t fields>
__global__ void __launch_bounds__(threads)
    bin_tiles(Binning b, Table table, frames::ValidValues<T> valid, unsigned groups) {
  __shared__ T staged[frame_group * staged_pitch];
  const Tile tile = table[blockIdx.x / groups];
  if (tile.run_count == 0) return;
  const std::size_t first_frame = blockIdx.x % groups * frame_group;
  stage(b, b.tiling.place_of(blockIdx.x / groups), first_frame, staged);
  __syncthreads();

  const unsigned lane = threadIdx.x % warp_lanes;
  const unsigned part = lane / frame_group;
  const std::size_t frame = first_frame + lane % frame_group;
  const T* pixels = staged + lane % frame_group * staged_pitch;
  const bool clips = fields == spread_fields && b.clipping.round > 0 && frame < b.frames;
  for (unsigned r = threadIdx.x / warp_lanes; r < tile.run_count; r += threads / warp_lanes) {
    const Run run = tile.runs[r];
    const Bounds bounds = clips ? b.bounds[frame * b.sums.bins + run.bin] : Bounds{};
    double sums[fields] = {};
    for (unsigned first = 0; first < run.count; first += warp_lanes) {
      const unsigned count = min(run.count - first, warp_lanes);
      const Share mine = tile.shares[run.first + first + min(lane, count - 1)];
      const PixelTerms terms = tile.terms[mine.pixel];
      for (unsigned i = part; i - part < count; i += parts) {
        const T stored = pixels[__shfl_sync(all_lanes, mine.pixel, i)];
        const double c = __shfl_sync(all_lanes, mine.share, i);
        const double normalisation = __shfl_sync(all_lanes, terms.normalisation, i);
        const double raw = stored;
        const double signal = raw - __shfl_sync(all_lanes, terms.dark, i);
        if (i >= count || !valid.include(stored)) continue;
        if (clips && (signal / normalisation < bounds.low || signal / normalisation > bounds.high))
          continue;
        sums[signal_sum] += c * signal;
        sums[normalisation_sum] += c * normalisation;
        sums[count_sum] += c;
        sums[variance_sum] += c * c * greater(raw, b.least_variance);
        if constexpr (fields == spread_fields) {
          sums[signal_squares] += (c * signal) * (c * signal);
          sums[mixed_products] += (c * signal) * (c * normalisation);
          sums[normalisation_squares] += (c * normalisation) * (c * normalisation);
        }
      }
    }
#pragma unroll
    for (unsigned field = 0; field < fields; ++field) {
      double sum = sums[field];
      for (unsigned apart = frame_group; apart < warp_lanes; apart *= 2)
        sum += __shfl_xor_sync(all_lanes, sum, apart);
      if (field % parts == part && frame < b.frames) atomicAdd(&b.sums(frame, field, run.bin), sum);
    }
  }
}

}  // namespace

void bin(const Binning& b, const Table& table, runtime::CudaWorker& worker) {
  const std::size_t cells = b.frames * b.sums.bins;
  if (b.clipping.round > 0) {
    const auto blocks = static_cast<unsigned>(divide_up<std::size_t>(cells, threads));
    narrow_bounds<<<blocks, threads, 0, worker.stream()>>>(b);
  }
  runtime::check_cuda(
      cudaMemsetAsync(b.sums.values, 0, cells * b.sums.fields * sizeof(double), worker.stream()),
      "clearing the sums");
  const auto groups = static_cast<unsigned>(divide_up(b.frames, frame_group));
  const auto blocks = static_cast<unsigned>(b.tiling.tiles() * groups);
  io::with_exact_type(b.type, [&](auto zero) {
    using T = decltype(zero);
    auto* kernel =
        b.sums.fields == spread_fields ? bin_tiles<T, spread_fields> : bin_tiles<T, plain_fields>;
    kernel<<<blocks, threads, 0, worker.stream()>>>(b, table, b.validity.of_type<T>(), groups);
  });
  runtime::check_cuda(cudaGetLastError(), "binning frames");
}

}  // namespace asterism::integrate
