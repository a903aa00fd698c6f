#include "codelets/integrate/bin.hpp"
#include "runtime/cuda/cuda_worker.hpp"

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

__device__ void add_of_warp(double value, double* total) {
  for (unsigned apart = 1; apart < warp_lanes; apart *= 2)
    value += __shfl_xor_sync(all_lanes, value, apart);
  if (threadIdx.x % warp_lanes == 0) atomicAdd(total, value);
}

__global__ void narrow_bounds(Binning b) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  const std::size_t frame = i / b.sums.bins;
  const std::size_t bin = i % b.sums.bins;
  if (frame < b.frames) b.clipping.narrow(b.sums, frame, bin, b.bounds[i]);
  if (b.clipping.round > 1) return;
  double* tallies = b.sums.tallies(b.frames);
  add_of_warp(frame < b.frames ? b.sums(frame, signal_sum, bin) : 0, tallies + unclipped_signal);
  add_of_warp(frame < b.frames ? b.sums(frame, count_sum, bin) : 0, tallies + unclipped_count);
}

// Spare lanes repeat the last frame. Returns a bit for each of this thread's pixels that has a
// value other than the plain ones.
template <class T>
__device__ unsigned stage(const Binning& b, const TilePlace& place, std::size_t first_frame,
                          frames::Values<T> plain, T* staged) {
  unsigned unusual = 0;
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
      const T raw = __ldg(reinterpret_cast<const T*>(frame) + offset);
      staged[lane * staged_pitch + pixel] = raw;
      unusual |= (plain.include(raw) ? 0U : 1U) << first / threads;
    }
  }
  return unusual;
}

// Tallies what is no count among the unusual pixels. Returns whether there is any.
template <class T>
__device__ bool screen(const Binning& b, const TileWeights& tile,
                       const frames::ValidValues<T>& valid, std::size_t first_frame,
                       unsigned unusual, const T* staged) {
  __shared__ unsigned left_out[frames::rule_count];
  if (threadIdx.x < frames::rule_count) left_out[threadIdx.x] = 0;
  __syncthreads();
  bool has_any = false;
  for (unsigned pixel = threadIdx.x; unusual != 0; pixel += threads, unusual >>= 1U) {
    if (unusual % 2 == 0 || tile.terms[pixel].normalisation == 0) continue;
    for (unsigned lane = 0; lane < frame_group && first_frame + lane < b.frames; ++lane) {
      const frames::Rule rule = valid.rule_for(staged[lane * staged_pitch + pixel]);
      if (rule == frames::no_rule) continue;
      has_any = true;
      atomicAdd(&left_out[rule], 1U);
    }
  }
  has_any = __syncthreads_or(has_any) != 0;
  if (b.clipping.round == 0 && threadIdx.x < frames::rule_count && left_out[threadIdx.x] > 0)
    atomicAdd(b.sums.tallies(b.frames) + threadIdx.x, static_cast<double>(left_out[threadIdx.x]));
  return has_any;
}

__device__ double sum_of_parts(double sum) {
  for (unsigned apart = frame_group; apart < warp_lanes; apart *= 2)
    sum += __shfl_xor_sync(all_lanes, sum, apart);
  return sum;
}

// Most tiles lose no pixel, and then only the counts have to be summed.
template <class T>
__device__ void add_whole_run(const Binning& b, const TileWeights& tile, const BinRun& run,
                              const T* pixels, std::size_t frame) {
  const unsigned lane = threadIdx.x % warp_lanes;
  const unsigned part = lane / frame_group;
  double signal = 0;
  double variance = 0;
  for (unsigned first = 0; first < run.count; first += warp_lanes) {
    const unsigned count = min(run.count - first, warp_lanes);
    BinWeight mine = tile.shares[run.first + first + min(lane, count - 1)];
    if (lane >= count) mine.share = 0;
    for (unsigned i = part; i - part < count; i += parts) {
      const double raw = pixels[__shfl_sync(all_lanes, mine.pixel, i)];
      const double c = __shfl_sync(all_lanes, mine.share, i);
      signal += c * raw;
      variance += c * c * greater(raw, b.least_variance);
    }
  }
  const double sums[plain_fields] = {sum_of_parts(signal) - run.darks, run.normalisations,
                                     run.shares, sum_of_parts(variance), run.share_squares};
#pragma unroll
  for (unsigned field = 0; field < plain_fields; ++field) {
    if (field % parts == part && frame < b.frames)
      atomicAdd(&b.sums(frame, field, run.bin), sums[field]);
  }
}

template <class T, std::size_t fields>
__device__ void add_run(const Binning& b, const TileWeights& tile, const BinRun& run,
                        const T* pixels, std::size_t frame, const frames::ValidValues<T>& valid,
                        bool is_whole) {
  const unsigned lane = threadIdx.x % warp_lanes;
  const unsigned part = lane / frame_group;
  const bool clips = fields == spread_fields && b.clipping.round > 0 && frame < b.frames;
  const Bounds bounds = clips ? b.bounds[frame * b.sums.bins + run.bin] : Bounds{};
  double sums[fields] = {};
  for (unsigned first = 0; first < run.count; first += warp_lanes) {
    const unsigned count = min(run.count - first, warp_lanes);
    const BinWeight mine = tile.shares[run.first + first + min(lane, count - 1)];
    const PixelTerms terms = tile.terms[mine.pixel];
    for (unsigned i = part; i - part < count; i += parts) {
      const T stored = pixels[__shfl_sync(all_lanes, mine.pixel, i)];
      const double c = __shfl_sync(all_lanes, mine.share, i);
      const double normalisation = __shfl_sync(all_lanes, terms.normalisation, i);
      const double raw = stored;
      const double signal = raw - __shfl_sync(all_lanes, terms.dark, i);
      if (i >= count || (!is_whole && !valid.include(stored))) continue;
      if (clips && (signal / normalisation < bounds.low || signal / normalisation > bounds.high))
        continue;
      sums[signal_sum] += c * signal;
      sums[normalisation_sum] += c * normalisation;
      sums[count_sum] += c;
      sums[variance_sum] += c * c * greater(raw, b.least_variance);
      sums[share_square_sum] += c * c;
      if constexpr (fields == spread_fields) {
        sums[signal_squares] += (c * signal) * (c * signal);
        sums[mixed_products] += (c * signal) * (c * normalisation);
        sums[normalisation_squares] += (c * normalisation) * (c * normalisation);
      }
    }
  }
#pragma unroll
  for (unsigned field = 0; field < fields; ++field) {
    const double sum = sum_of_parts(sums[field]);
    if (field % parts == part && frame < b.frames) atomicAdd(&b.sums(frame, field, run.bin), sum);
  }
}

template <class T, std::size_t fields>
__global__ void __launch_bounds__(threads)
    bin_tiles(Binning b, WeightTable table, frames::ValidValues<T> valid, unsigned groups) {
  __shared__ T staged[frame_group * staged_pitch];
  const TileWeights tile = table[blockIdx.x / groups];
  if (tile.run_count == 0) return;
  const std::size_t first_frame = blockIdx.x % groups * frame_group;
  const unsigned unusual =
      stage(b, b.tiling.place_of(blockIdx.x / groups), first_frame, valid.plain, staged);
  const bool is_whole =
      __syncthreads_or(unusual != 0) == 0 || !screen(b, tile, valid, first_frame, unusual, staged);

  const std::size_t frame = first_frame + threadIdx.x % frame_group;
  const T* pixels = staged + threadIdx.x % frame_group * staged_pitch;
  for (unsigned r = threadIdx.x / warp_lanes; r < tile.run_count; r += threads / warp_lanes) {
    const BinRun run = tile.runs[r];
    if (fields == plain_fields && is_whole) {
      add_whole_run(b, tile, run, pixels, frame);
    } else {
      add_run<T, fields>(b, tile, run, pixels, frame, valid, is_whole);
    }
  }
}

}  // namespace

void bin(const Binning& b, const WeightTable& table, runtime::CudaWorker& worker) {
  const std::size_t cells = b.frames * b.sums.bins;
  if (b.clipping.round > 0) {
    const auto blocks = static_cast<unsigned>(divide_up<std::size_t>(cells, threads));
    narrow_bounds<<<blocks, threads, 0, worker.stream()>>>(b);
  }
  const std::size_t cleared =
      cells * b.sums.fields + (b.clipping.round == 0 ? std::size_t{tally_count} : 0);
  runtime::check_cuda(cudaMemsetAsync(b.sums.values, 0, cleared * sizeof(double), worker.stream()),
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
