// SART on a GPU. One cooperative launch takes a batch of slices through all its views, with a
// barrier where a launch would otherwise be. If every tile has a block of its own, the images stay
// in shared memory throughout.

#include <cooperative_groups.h>

#include <algorithm>
#include <cuda/atomic>

#include "codelets/sart/tile.cuh"
#include "runtime/cuda/cuda_worker.hpp"

namespace asterism::sart {
namespace {

namespace cg = cooperative_groups;
using runtime::check_cuda;
using runtime::CudaWorker;

/// The slices of one launch, and its scratch.
struct LaunchSlices {
  int tiles_across;
  int tiles;
  int bands;
  /// In the group's list.
  int first;
  int count;
  /// The views that are projected between two barriers.
  int slots;
  /// As [slice][slot][band][ray]. Zero before and after each use.
  float* sums;

  [[nodiscard]] ASTERISM_SHARED int items() const { return count * tiles; }

  [[nodiscard]] __device__ float* sums_of(int slice, int slot, int rays) const {
    return sums + static_cast<long long>(slice * slots + slot) * bands * rays;
  }

  [[nodiscard]] __device__ __forceinline__ float take_sum(int slice, int slot, int ray,
                                                          int rays) const {
    float* parts = sums_of(slice, slot, rays) + ray;
    float sum = 0;
#pragma unroll 16
    for (int band = 0; band < bands; ++band) sum += parts[band * rays];
    for (int band = 0; band < bands; ++band) parts[band * rays] = 0;
    return sum;
  }
};

/// Calls `body(i)` for each i below `count`, on the threads of all blocks.
template <class Body>
__device__ __forceinline__ void spread(int count, Body body) {
  for (auto i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x)
    body(static_cast<int>(i));
}

template <int edge, class Source>
__device__ __forceinline__ void load(BlockTile<edge>& tile, const LaunchSlices& batch, int item,
                                     Source value_at) {
  const int number = item % batch.tiles;
  tile.load(number % batch.tiles_across * edge, number / batch.tiles_across * edge, value_at);
}

/// The blocks that work on one slice. Slices do not wait for each other, so that a multiprocessor
/// has work while the blocks of one slice meet.
class SliceBlocks {
 public:
  /// `arrivals` has a zero for each slice, in a cache line of its own.
  __device__ SliceBlocks(const LaunchSlices& batch, unsigned* arrivals)
      : count_(lesser<unsigned>(batch.tiles, gridDim.x)), arrivals_(arrivals + slice() * line) {}

  static constexpr int line = 32;

  [[nodiscard]] __device__ int slice() const { return static_cast<int>(blockIdx.x / count_); }

  /// Calls `body(i)` for each i below `count`, on the threads of these blocks.
  template <class Body>
  __device__ __forceinline__ void spread(int count, Body body) const {
    for (auto i = blockIdx.x % count_ * blockDim.x + threadIdx.x; i < count;
         i += count_ * blockDim.x)
      body(static_cast<int>(i));
  }

  __device__ __forceinline__ void meet() {
    expected_ += count_;
    __syncthreads();
    if (threadIdx.x == 0) {
      const cuda::atomic_ref<unsigned, cuda::thread_scope_device> arrivals(*arrivals_);
      arrivals.fetch_add(1, cuda::memory_order_release);
      while (static_cast<int>(arrivals.load(cuda::memory_order_relaxed) - expected_) < 0) {
      }
      cuda::atomic_thread_fence(cuda::memory_order_acquire, cuda::thread_scope_device);
    }
    __syncthreads();
  }

 private:
  unsigned count_;
  unsigned* arrivals_;
  unsigned expected_ = 0;
};

// With eight blocks on each multiprocessor, a large GPU holds a whole slice of 2048 x 2048.
constexpr int wanted_blocks = 8;

/// `scratch` has the arrivals of SliceBlocks, and then the corrections as [slice][ray], with a
/// spare ray for each slice.
template <int edge, bool is_fan>
__global__ void __launch_bounds__(2 * edge, wanted_blocks)
    update_kernel(const __grid_constant__ Update u, const __grid_constant__ LaunchSlices batch,
                  unsigned* scratch) {
  __shared__ float pixels[BlockTile<edge>::size];
  __shared__ ViewRays views[2];
  const int rays = u.slice_geometry.grid.rays;
  SliceBlocks blocks(batch, scratch);
  const int slice = blocks.slice();
  float* const corrections =
      reinterpret_cast<float*>(scratch + batch.count * SliceBlocks::line) + slice * (rays + 1);
  const bool tiles_stay = batch.items() <= gridDim.x;
  if (threadIdx.x == 0) views[0] = u.slice_geometry.views[u.view_of(0)];
  BlockTile<edge> tile(pixels, u.slice_geometry);

  for (int iteration = 0;; ++iteration) {
    const bool is_last = iteration == u.iterations;
    const bool is_blank = u.starts_at_zero && (tiles_stay || iteration <= 1);
    const ViewRays& view = views[iteration % 2];
    ViewRays& other_view = views[1 - iteration % 2];
    for (auto item = static_cast<int>(blockIdx.x); item < batch.items(); item += gridDim.x) {
      float* image =
          u.group.images + u.group.slices[batch.first + slice] * u.slice_geometry.grid.pixels();
      if (iteration == 0 || !tiles_stay)
        load(tile, batch, item, [&](long long place) { return is_blank ? 0 : image[place]; });
      if (iteration > 0) {
        tile.template correct<is_fan>(u, other_view, corrections);
        if (is_last || !tiles_stay) tile.store(u, image, is_blank);
      }
      if (is_last) continue;
      __syncthreads();
      tile.project(view, batch.sums_of(slice, 0, rays));
      __syncthreads();
    }
    if (is_last) return;

    const int number = u.view_of(iteration);
    const int next_number = u.view_of(iteration + 1);
    blocks.meet();
    if (threadIdx.x == blockDim.x - 1) other_view = u.slice_geometry.views[next_number];
    blocks.spread(rays, [&](int ray) {
      const float weight = u.weight(number, ray);
      corrections[ray] =
          weight * u.group.misfit(u.group.slices[batch.first + slice], number, ray,
                                  view.ray(ray).stretch(), batch.take_sum(slice, 0, ray, rays));
    });
    blocks.meet();
  }
}

/// What is projected for a Residual, and what becomes of the sums.
struct ResidualEnds {
  Group group;
  /// As [slice][slot][ray].
  ResidualSums* fits;

  __device__ float pixel(int entry, long long pixels, long long place) const {
    return group.images[group.slices[entry] * pixels + place];
  }

  __device__ void take(int i, int entry, int view, int ray, float stretch, float sum) const {
    const double misfit = group.misfit(group.slices[entry], view, ray, stretch, sum);
    const double measured = group.measured(group.slices[entry], view, ray);
    fits[i].misfit += misfit * misfit;
    fits[i].measured += measured * measured;
  }
};

struct LengthEnds {
  float* lengths;
  long long rays;

  __device__ float pixel(int, long long, long long) const { return 1; }
  __device__ void take(int, int, int view, int ray, float stretch, float sum) const {
    lengths[view * rays + ray] = stretch * sum;
  }
};

template <int edge, class Ends>
__global__ void __launch_bounds__(2 * edge, wanted_blocks)
    project_kernel(const __grid_constant__ SliceGeometry slice_geometry,
                   const __grid_constant__ LaunchSlices batch, const __grid_constant__ Ends ends) {
  __shared__ float pixels[BlockTile<edge>::size];
  const int rays = slice_geometry.grid.rays;
  BlockTile<edge> tile(pixels, slice_geometry);

  for (int first = 0; first < slice_geometry.view_count; first += batch.slots) {
    const int count = lesser(batch.slots, slice_geometry.view_count - first);
    for (auto item = static_cast<int>(blockIdx.x); item < batch.items(); item += gridDim.x) {
      const int slice = item / batch.tiles;
      if (first == 0 || batch.items() > gridDim.x) {
        load(tile, batch, item, [&](long long place) {
          return ends.pixel(batch.first + slice, slice_geometry.grid.pixels(), place);
        });
      }
      __syncthreads();
#pragma unroll 1
      for (int slot = 0; slot < count; ++slot)
        tile.project(slice_geometry.views[first + slot], batch.sums_of(slice, slot, rays));
      __syncthreads();
    }
    cg::this_grid().sync();
    spread(batch.count * batch.slots * rays, [&](int i) {
      const int ray = i % rays;
      const int slot = i / rays % batch.slots;
      const int slice = i / rays / batch.slots;
      if (slot >= count) return;
      ends.take(i, batch.first + slice, first + slot, ray,
                slice_geometry.views[first + slot].ray(ray).stretch(),
                batch.take_sum(slice, slot, ray, rays));
    });
    cg::this_grid().sync();
  }
}

constexpr int fit_threads = 512;

/// A block for each slice adds up its `count` parts, always in the same order.
__global__ void total_fits_kernel(const __grid_constant__ Residual r, int first,
                                  const ResidualSums* parts, int count) {
  __shared__ ResidualSums totals[fit_threads];
  const auto add = [](ResidualSums& total, const ResidualSums& part) {
    total = {total.misfit + part.misfit, total.measured + part.measured};
  };
  ResidualSums own{};
  for (auto i = threadIdx.x; i < count; i += fit_threads) add(own, parts[blockIdx.x * count + i]);
  totals[threadIdx.x] = own;
  for (int half = fit_threads / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) add(totals[threadIdx.x], totals[threadIdx.x + half]);
  }
  if (threadIdx.x == 0) r.fits[r.group.slices[first + blockIdx.x]] = totals[0];
}

int multiprocessors() {
  int device = 0;
  int count = 0;
  check_cuda(cudaGetDevice(&device), "asking for the GPU");
  check_cuda(cudaDeviceGetAttribute(&count, cudaDevAttrMultiProcessorCount, device),
             "asking for the GPU's size");
  return count;
}

/// Large tiles waste fewer rays, but there must be enough of them to fill the GPU.
bool wants_large_tiles(const Grid& grid, int slices) {
  return 1LL * slices * divide_up(grid.columns, 64) * divide_up(grid.rows, 64) >=
         2 * multiprocessors();
}

/// Runs a kernel on batches of as many slices as the GPU holds at once.
template <int edge, class Kernel>
class Launcher {
 public:
  /// `extra` is the scratch, in bytes, that the kernel needs for each slice and slot.
  Launcher(Kernel kernel, const Grid& grid, int slices, int most_slots, std::size_t extra,
           CudaWorker& worker)
      : kernel_(kernel), slices_(slices), stream_(worker.stream()) {
    check_cuda(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks_, kernel,
                                                             BlockTile<edge>::threads, 0),
               "sizing a SART kernel");
    blocks_ *= multiprocessors();
    const int across = divide_up(grid.columns, edge);
    const int down = divide_up(grid.rows, edge);
    const int batches = divide_up(slices, std::max(1, blocks_ / (across * down)));
    shape_ = {across, across * down, std::max(across, down), 0, divide_up(slices, batches)};
    const std::size_t extra_bytes = shape_.count * extra;
    const std::size_t slot_bytes =
        extra_bytes + sizeof(float) * shape_.count * shape_.bands * grid.rays;
    // Half of the budget, so that the sums stay in the cache.
    shape_.slots = static_cast<int>(
        std::clamp<std::size_t>(CudaWorker::workspace_budget / 2 / slot_bytes, 1, most_slots));
    bytes_ = shape_.slots * slot_bytes;
    scratch_ = worker.workspace<char>(bytes_);
    shape_.sums = reinterpret_cast<float*>(scratch_ + shape_.slots * extra_bytes);
  }

  template <class T>
  [[nodiscard]] T* extra() const {
    return reinterpret_cast<T*>(scratch_);
  }

  /// The kernel gets (head, batch, tail), and zeroed scratch. `after(batch)` may queue more.
  template <class Head, class Tail, class After>
  void launch(Head head, Tail tail, After after) const {
    for (LaunchSlices batch = shape_; batch.first < slices_; batch.first += batch.count) {
      batch.count = std::min(batch.count, slices_ - batch.first);
      void* arguments[] = {&head, &batch, &tail};
      check_cuda(cudaMemsetAsync(scratch_, 0, bytes_, stream_), "clearing SART's sums");
      check_cuda(cudaLaunchCooperativeKernel(kernel_, std::min(blocks_, batch.items()),
                                             BlockTile<edge>::threads, arguments, 0, stream_),
                 "starting a SART kernel");
      after(batch);
    }
  }

 private:
  Kernel kernel_;
  int slices_;
  cudaStream_t stream_;
  int blocks_ = 0;
  LaunchSlices shape_{};
  std::size_t bytes_ = 0;
  char* scratch_ = nullptr;
};

template <int edge>
void launch(const Update& u, CudaWorker& worker) {
  const Grid& grid = u.slice_geometry.grid;
  auto* kernel = grid.is_fan ? update_kernel<edge, true> : update_kernel<edge, false>;
  const Launcher<edge, decltype(kernel)> launcher(
      kernel, grid, u.group.count, 1, sizeof(float) * (SliceBlocks::line + grid.rays + 1), worker);
  launcher.launch(u, launcher.template extra<unsigned>(), [](const LaunchSlices&) {});
}

constexpr int most_slots = 32;

template <int edge>
void launch(const Residual& r, CudaWorker& worker) {
  const Grid& grid = r.slice_geometry.grid;
  auto* kernel = project_kernel<edge, ResidualEnds>;
  const Launcher<edge, decltype(kernel)> launcher(kernel, grid, r.group.count, most_slots,
                                                  sizeof(ResidualSums) * grid.rays, worker);
  ResidualSums* parts = launcher.template extra<ResidualSums>();
  launcher.launch(r.slice_geometry, ResidualEnds{r.group, parts}, [&](const LaunchSlices& batch) {
    total_fits_kernel<<<batch.count, fit_threads, 0, worker.stream()>>>(r, batch.first, parts,
                                                                        batch.slots * grid.rays);
    check_cuda(cudaGetLastError(), "adding up SART's residual");
  });
}

template <int edge>
void launch(const Lengths& l, CudaWorker& worker) {
  auto* kernel = project_kernel<edge, LengthEnds>;
  const Launcher<edge, decltype(kernel)> launcher(kernel, l.slice_geometry.grid, 1, most_slots, 0,
                                                  worker);
  launcher.launch(l.slice_geometry, LengthEnds{l.lengths, l.slice_geometry.grid.rays},
                  [](const LaunchSlices&) {});
}

template <class Arguments>
void launch_for(int slices, const Arguments& arguments, CudaWorker& worker) {
  if (wants_large_tiles(arguments.slice_geometry.grid, slices))
    return launch<64>(arguments, worker);
  launch<32>(arguments, worker);
}

}  // namespace

void run_kernel(const Update& u, CudaWorker& worker) { launch_for(u.group.count, u, worker); }
void run_kernel(const Residual& r, CudaWorker& worker) { launch_for(r.group.count, r, worker); }
void run_kernel(const Lengths& l, CudaWorker& worker) { launch_for(1, l, worker); }

}  // namespace asterism::sart
