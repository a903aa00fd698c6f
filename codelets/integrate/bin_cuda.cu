#include "codelets/integrate/run_sums.cuh"
#include "runtime/cuda/cuda_worker.hpp"

// A thread block holds one tile of a group of frames. Each of its warps takes one run at a time.

namespace asterism::integrate {
namespace {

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

// Tallies what is no count among the unusual pixels, and marks it. Returns whether there is any.
template <class T>
__device__ bool screen(const Binning& b, const TileWeights& tile,
                       const frames::ValidValues<T>& valid, std::size_t first_frame,
                       unsigned unusual, const T* staged, std::uint8_t* invalid) {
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
      invalid[pixel] |= 1U << lane;
      atomicAdd(&left_out[rule], 1U);
    }
  }
  has_any = __syncthreads_or(has_any) != 0;
  if (b.clipping.round == 0 && threadIdx.x < frames::rule_count && left_out[threadIdx.x] > 0)
    atomicAdd(b.sums.tallies(b.frames) + threadIdx.x, static_cast<double>(left_out[threadIdx.x]));
  return has_any;
}

// Marks the pixels that have no usable variance, and tallies those that were valid so far.
__device__ void screen_variances(const Binning& b, const TileWeights& tile, const TilePlace& place,
                                 std::size_t first_frame, std::uint8_t* invalid) {
  unsigned left_out = 0;
  for (unsigned pixel = threadIdx.x; pixel < tile_pixels; pixel += threads) {
    if (tile.terms[pixel].normalisation == 0) continue;
    for (unsigned lane = 0; lane < frame_group && first_frame + lane < b.frames; ++lane) {
      if (is_usable_variance(GivenVariances(b, place, first_frame + lane).of(pixel, 0.0F)))
        continue;
      left_out += (invalid[pixel] >> lane) % 2 == 0 ? 1 : 0;
      invalid[pixel] |= 1U << lane;
    }
  }
  if (b.clipping.round == 0 && left_out > 0)
    atomicAdd(b.sums.tallies(b.frames) + without_variance, static_cast<double>(left_out));
  __syncthreads();
}

template <class T, std::size_t fields, class Variances>
__global__ void __launch_bounds__(threads, 4)
    bin_tiles(Binning b, WeightTable table, frames::ValidValues<T> valid, unsigned groups) {
  __shared__ T staged[frame_group * staged_pitch];
  __shared__ std::uint8_t invalid[tile_pixels];
  const TileWeights tile = table[blockIdx.x / groups];
  if (tile.run_count == 0) return;
  const std::size_t first_frame = blockIdx.x % groups * frame_group;
  for (unsigned pixel = threadIdx.x; pixel < tile_pixels; pixel += threads) invalid[pixel] = 0;
  const TilePlace place = b.tiling.place_of(blockIdx.x / groups);
  const unsigned unusual = stage(b, place, first_frame, valid.plain, staged);
  const bool is_whole = __syncthreads_or(unusual != 0) == 0 ||
                        !screen(b, tile, valid, first_frame, unusual, staged, invalid);
  if constexpr (Variances::are_given) screen_variances(b, tile, place, first_frame, invalid);

  const std::size_t frame = first_frame + threadIdx.x % frame_group;
  const T* pixels = staged + threadIdx.x % frame_group * staged_pitch;
  const PixelTerms* terms = tile.terms;
  // Otherwise the compiler would work this address out anew for each share.
  asm("" : "+l"(terms));
  const Variances variances(b, place, frame);
  for (unsigned r = threadIdx.x / warp_lanes; r < tile.run_count; r += threads / warp_lanes) {
    const FrameRun<T, Variances> run{terms, tile.shares, tile.runs[r], pixels, invalid, variances};
    const bool is_frame = frame < b.frames;
    const bool clips = fields == spread_fields && b.clipping.round > 0 && is_frame;
    const auto add = [&](std::size_t field, double sum) {
      if (is_frame) atomicAdd(&b.sums(frame, field, run.run.bin), sum);
    };
    // Most tiles lose no pixel, and then only the counts have to be summed.
    if (fields == plain_fields && !Variances::are_given && is_whole && run.run.darks == 0) {
      sum_run<SummedFields::counts>(run, {}, add);
    } else {
      sum_run<fields == plain_fields ? SummedFields::plain : SummedFields::spread>(
          run, clips ? b.bounds[frame * b.sums.bins + run.run.bin] : Bounds{-HUGE_VAL, HUGE_VAL},
          add);
    }
  }
}

template <class T, class Variances>
auto kernel_for(std::size_t fields) {
  return fields == spread_fields ? bin_tiles<T, spread_fields, Variances>
                                 : bin_tiles<T, plain_fields, Variances>;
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
    auto* kernel = b.variances != nullptr ? kernel_for<T, GivenVariances>(b.sums.fields)
                                          : kernel_for<T, PoissonVariances>(b.sums.fields);
    kernel<<<blocks, threads, 0, worker.stream()>>>(b, table, b.validity.of_type<T>(), groups);
  });
  runtime::check_cuda(cudaGetLastError(), "binning frames");
}

}  // namespace asterism::integrate
