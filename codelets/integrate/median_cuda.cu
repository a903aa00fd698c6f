#include <cub/block/block_reduce.cuh>

#include "codelets/integrate/median.hpp"
#include "runtime/cuda/cuda_worker.hpp"

// A thread block finds the median of one bin of one frame. It halves the range of the values that
// may be the median, and keeps them in shared memory as soon as they fit.

namespace asterism::integrate {
namespace {

constexpr unsigned median_threads = 256;
constexpr unsigned warp_size = 32;
constexpr unsigned most_staged = 4096;

/// A value and its weight.
struct Weighted {
  float value;
  float weight;
};

/// The values on one side of a cut.
struct Side {
  double weight;
  unsigned count;
  float least;
  float greatest;

  static __device__ Side none() { return {0, 0, HUGE_VALF, -HUGE_VALF}; }

  __device__ Side operator+(const Side& other) const {
    return {weight + other.weight, count + other.count, fminf(least, other.least),
            fmaxf(greatest, other.greatest)};
  }
};

/// The values up to a cut, and those above it.
struct Partition {
  Side lower;
  Side upper;

  __device__ Partition operator+(const Partition& other) const {
    return {lower + other.lower, upper + other.upper};
  }
};

// At least `low` and below `high`. It halves the floats between them, so 32 steps are the most.
__device__ float float_between(float low, float high) {
  const auto rank_of = [](float value) {
    const long long size = __float_as_int(fabsf(value));
    return value < 0 ? -size : size;
  };
  const long long rank = rank_of(low) + (rank_of(high) - rank_of(low)) / 2;
  const float size = __int_as_float(static_cast<int>(llabs(rank)));
  return rank < 0 ? -size : size;
}

/// The valid pixels of a bin in a frame. A warp takes one run at a time.
template <class T>
struct BinValues {
  TableByBin table;
  BinSpan span;
  const T* frame;
  std::size_t width;
  frames::ValidValues<T> valid;

  template <class Body>
  __device__ void for_each(Body body) const {
    for (unsigned r = threadIdx.x / warp_size; r < span.runs; r += median_threads / warp_size) {
      const RunPlace run = table.runs[span.first_run + r];
      for (unsigned i = threadIdx.x % warp_size; i < run.count; i += warp_size) {
        const BinWeight share = table.shares[run.first + i];
        const PixelTerms terms = table.terms_of(run, share);
        const T raw = frame[run.pixel_of(share, width)];
        if (!valid.include(raw)) continue;
        body(Weighted{(static_cast<float>(raw) - terms.dark) / terms.normalisation,
                      fabsf(share.share * terms.normalisation)});
      }
    }
  }
};

/// Some of those, in shared memory.
struct StagedValues {
  const Weighted* values;
  unsigned count;

  template <class Body>
  __device__ void for_each(Body body) const {
    for (unsigned i = threadIdx.x; i < count; i += median_threads) body(values[i]);
  }
};

// Of the values within `range`. All threads get the same answer.
template <class Values>
__device__ Partition cut_at(const Values& values, const Side& range, float place) {
  using Reduce = cub::BlockReduce<Partition, median_threads>;
  __shared__ typename Reduce::TempStorage storage;
  __shared__ Partition total;
  Partition own{Side::none(), Side::none()};
  values.for_each([&](const Weighted& one) {
    if (!(one.value >= range.least && one.value <= range.greatest)) return;
    const Side side{one.weight, 1, one.value, one.value};
    if (one.value <= place) {
      own.lower = own.lower + side;
    } else {
      own.upper = own.upper + side;
    }
  });
  __syncthreads();
  const Partition sum = Reduce(storage).Sum(own);
  if (threadIdx.x == 0) total = sum;
  __syncthreads();
  return total;
}

/// The state of the search.
struct Search {
  /// The values that may still be the median.
  Side range;
  double half;
  /// The weight of the values below those.
  double below = 0;
  /// Set once a cut has half the weight on each side.
  bool is_even = false;

  [[nodiscard]] __device__ bool has_ended() const {
    return is_even || !(range.least < range.greatest);
  }

  __device__ void take(const Partition& cut) {
    const double up_to = below + cut.lower.weight;
    if (cut.upper.count == 0 || (cut.lower.count > 0 && up_to > half)) {
      range = cut.lower;
    } else if (cut.lower.count == 0 || up_to < half) {
      range = cut.upper;
      below = up_to;
    } else {
      range = {0, 2, cut.lower.greatest, cut.upper.least};
      is_even = true;
    }
  }

  template <class Values>
  __device__ void halve(const Values& values) {
    take(cut_at(values, range, float_between(range.least, range.greatest)));
  }
};

template <class T>
__global__ void __launch_bounds__(median_threads)
    select_medians(Binning b, TableByBin table, frames::ValidValues<T> valid) {
  __shared__ Weighted staged[most_staged];
  __shared__ unsigned staged_count;
  const std::size_t bin = blockIdx.x;
  const std::size_t frame = blockIdx.y;
  if (b.sums(frame, count_sum, bin) == 0) return;
  if (threadIdx.x == 0) staged_count = 0;
  const BinValues<T> all{table, table.bins[bin],
                         reinterpret_cast<const T*>(b.pixels + frame * b.pitch), b.tiling.width,
                         valid};
  // The mean is near the median, and so a good first cut.
  const Partition first = cut_at(
      all, {0, 0, -HUGE_VALF, HUGE_VALF},
      static_cast<float>(b.sums(frame, signal_sum, bin) / b.sums(frame, normalisation_sum, bin)));
  Search search{Side::none(), (first.lower.weight + first.upper.weight) / 2};
  search.take(first);
  while (!search.has_ended() && search.range.count > most_staged) search.halve(all);
  if (!search.has_ended()) {
    all.for_each([&](const Weighted& one) {
      if (one.value >= search.range.least && one.value <= search.range.greatest)
        staged[atomicAdd(&staged_count, 1U)] = one;
    });
    __syncthreads();
    const StagedValues few{staged, staged_count};
    while (!search.has_ended()) search.halve(few);
  }
  if (threadIdx.x > 0) return;
  const Side& found = search.range;
  store_median(b, frame, bin, all.span,
               found.count > 0 ? 0.5 * (static_cast<double>(found.least) + found.greatest) : 0);
}

}  // namespace

void find_medians(const Binning& b, const TableByBin& table, runtime::CudaWorker& worker) {
  const dim3 blocks(static_cast<unsigned>(b.sums.bins), static_cast<unsigned>(b.frames));
  io::with_exact_type(b.type, [&](auto zero) {
    using T = decltype(zero);
    select_medians<<<blocks, median_threads, 0, worker.stream()>>>(b, table,
                                                                   b.validity.of_type<T>());
  });
  runtime::check_cuda(cudaGetLastError(), "finding medians");
}

}  // namespace asterism::integrate
