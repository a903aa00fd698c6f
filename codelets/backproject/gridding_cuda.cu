// The Fourier method on a GPU. A warp owns a tile of the grid and its mirror image, which has the
// same weights, with a slice of one of the two in each lane. The transforms are cuFFT's.

#include <algorithm>

#include "codelets/backproject/gridding.hpp"
#include "runtime/cuda/cuda_worker.hpp"

namespace asterism::backproject {
namespace {

using runtime::CudaWorker;

constexpr int warp_size = 32;
constexpr unsigned whole_warp = 0xffffffffU;
constexpr int tile = 8;
constexpr int warps = 4;

/// The sums of a tile, for one lane.
using TileSums = float[tile][tile];

/// The weights of a term for a tile's columns and rows. The spare ones spread them over the banks.
struct alignas(16) TermWeights {
  float across[tile];
  float down[tile];
  float spare[4];
};

/// Adds the terms of one view from `run.first` on, which lies at (x, y) from the tile's first cell.
/// `values` is this lane's of that term, and the next one's lies `stride` further.
__device__ void add_run(int count, float2 place, float2 step, const float* values, int stride,
                        TermWeights* weights, TileSums& sums) {
  constexpr int at_once = warp_size / 2;
  const auto lane = static_cast<int>(threadIdx.x);
  for (int first = 0; first < count; first += at_once) {
    const auto term = static_cast<float>(first + lane / 2);
    const float here = lane % 2 == 0 ? place.x + term * step.x : place.y + term * step.y;
    float own[tile];
#pragma unroll
    for (int k = 0; k < tile; ++k) own[k] = GriddingWindow::at(here - static_cast<float>(k));
    float next = __ldg(values + first * stride);
    __syncwarp();
    auto* to = reinterpret_cast<float4*>(weights[lane / 2].across) + lane % 2 * 2;
    to[0] = {own[0], own[1], own[2], own[3]};
    to[1] = {own[4], own[5], own[6], own[7]};
    __syncwarp();
    const int end = min(at_once, count - first);
#pragma unroll 1
    for (int i = 0; i < end; ++i) {
      const float value = next;
      next = __ldg(values + (first + min(i + 1, end - 1)) * stride);
      const TermWeights w = weights[i];
#pragma unroll
      for (int row = 0; row < tile; ++row) {
        const float scaled = value * w.down[row];
#pragma unroll
        for (int column = 0; column < tile; ++column)
          sums[row][column] += scaled * w.across[column];
      }
    }
  }
}

/// Adds every `view_step`th view from `first_view` on to the tile whose first cell is (left, top).
__device__ void add_views(const Gridding& g, const TermLine* lines, int first_view, int view_step,
                          int left, int top, TermWeights* weights, TileSums& sums) {
  const auto lane = static_cast<int>(threadIdx.x);
  const int side = lane < slice_group ? 1 : -1;
  constexpr float half = (tile - 1) / 2.0F;
  constexpr float reach = half + GriddingWindow::reach;
  const float2 middle{static_cast<float>(left) + half, static_cast<float>(top) + half};
  for (int first = first_view; first < g.target.layout.views; first += warp_size * view_step) {
    const int own_view = first + lane * view_step;
    TermLine line{};
    if (own_view < g.target.layout.views) line = lines[own_view];
    const float2 step{static_cast<float>(line.x), static_cast<float>(line.y)};
    TermLine::Run run{-g.sizes.period / 2, g.sizes.period / 2};
    const bool is_near = fabsf(middle.x * step.y - middle.y * step.x) <
                         (reach + 0.01F) * (fabsf(step.x) + fabsf(step.y));
    float2 place{};
    if (is_near) {
      run.keep(line.x, middle.x - reach, middle.x + reach);
      run.keep(line.y, middle.y - reach, middle.y + reach);
      place = {static_cast<float>(run.first * line.x - left),
               static_cast<float>(run.first * line.y - top)};
    }
    for (unsigned hits = __ballot_sync(whole_warp, is_near && run.first <= run.last); hits != 0;
         hits &= hits - 1) {
      const int hit = __ffs(static_cast<int>(hits)) - 1;
      const auto of_hit = [&](auto value) { return __shfl_sync(whole_warp, value, hit); };
      const int m = of_hit(run.first);
      const GroupValues* term = g.terms_of(first + hit * view_step) + side * m;
      add_run(of_hit(run.last) + 1 - m, {of_hit(place.x), of_hit(place.y)},
              {of_hit(step.x), of_hit(step.y)}, &term->pairs[0].re + lane % slice_group,
              side * slice_group, weights, sums);
    }
  }
}

/// A block takes a tile of the rows from 0 to rows / 2, and its warps share the views. Every view
/// crosses the tiles of the lowest frequencies, so those come first.
__global__ void __launch_bounds__(warps* warp_size, 4)
    spread_kernel(const __grid_constant__ Gridding g, const TermLine* lines) {
  __shared__ TermWeights weights[warps][warp_size / 2];
  __shared__ float parts[warps][tile * tile][warp_size];
  const GriddingSizes& sizes = g.sizes;
  const auto lane = static_cast<int>(threadIdx.x);
  const auto warp = static_cast<int>(threadIdx.y);
  const auto outwards = static_cast<int>(blockIdx.x);
  const int left = tile * (outwards % 2 == 0 ? outwards / 2 : -1 - outwards / 2);
  const int top = tile * static_cast<int>(blockIdx.y);
  TileSums sums = {};
  // The grid is periodic, so a tile at its edge also gets terms from the opposite edge.
#pragma unroll 1
  for (int image = 0; image < 6; ++image) {
    const int x = left + (image % 3 - 1) * sizes.columns;
    const int y = top - image / 3 * sizes.rows;
    const auto gap = [](int first, int cells) {
      return (max(max(first, 1 - tile - first), 0) - GriddingWindow::reach) / (cells / 2.0F);
    };
    const float2 gaps{fmaxf(gap(x, sizes.columns), 0), fmaxf(gap(y, sizes.rows), 0)};
    if (gaps.x * gaps.x + gaps.y * gaps.y <= 1)
      add_views(g, lines, warp, warps, x, y, weights[warp], sums);
  }
#pragma unroll
  for (int cell = 0; cell < tile * tile; ++cell)
    parts[warp][cell][lane] = sums[cell / tile][cell % tile];
  __syncthreads();
  const int side = lane < slice_group ? 1 : -1;
  for (int cell = warp; cell < tile * tile; cell += warps) {
    const int x = side * (left + cell % tile);
    const int y = top + cell / tile;
    // The first and the middle row are their own mirror images.
    if (2 * y > sizes.rows || (side < 0 && (y == 0 || 2 * y == sizes.rows))) continue;
    float sum = 0;
    for (const auto& part : parts) sum += part[cell][lane];
    GroupValues& values = g.grid_row(side > 0 ? y : sizes.rows - y)[x < 0 ? x + sizes.columns : x];
    (&values.pairs[0].re)[lane % slice_group] = sum;
  }
}

__global__ void lines_kernel(const __grid_constant__ Gridding g, TermLine* lines) {
  const auto view = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (view < g.target.layout.views) lines[view] = g.line_of(view);
}

// A pass of 1-D transforms has `lines` of `length` for each pair, and keeps `kept` values of each.

/// From the filtered rows to the terms.
struct TermPass {
  static constexpr int direction = CUFFT_FORWARD;
  static constexpr bool has_pairs_innermost = true;
  Gridding g;
  int group;
  int lines = g.target.layout.views;
  int length = g.sizes.period;
  int kept = g.sizes.terms();

  __device__ Complex load(int view, int i, int pair) const {
    return i < g.target.layout.columns ? g.filtered_row(view, group)[i].pairs[pair] : Complex{};
  }
  __device__ void store(int view, int i, int pair, const Complex* line) const {
    const int m = i - length / 2;
    g.terms_of(view)[m].pairs[pair] =
        times(line[m < 0 ? m + length : m], g.factor_of(g.line_of(view).turns, m));
  }
};

/// Along y, in place.
struct ColumnPass {
  static constexpr int direction = CUFFT_INVERSE;
  static constexpr bool has_pairs_innermost = true;
  Gridding g;
  int lines = g.sizes.columns;
  int length = g.sizes.rows;
  int kept = g.target.box.y.count;

  __device__ Complex load(int column, int i, int pair) const {
    return g.grid_row(i)[column].pairs[pair];
  }
  __device__ void store(int column, int j, int pair, const Complex* line) const {
    g.grid_row(j)[column].pairs[pair] = line[place_in_period(j, kept, length)];
  }
};

/// Along x, into the slices.
struct RowPass {
  static constexpr int direction = CUFFT_INVERSE;
  static constexpr bool has_pairs_innermost = false;
  Gridding g;
  int group;
  int lines = g.target.box.y.count;
  int length = g.sizes.columns;
  int kept = g.target.box.x.count;

  __device__ Complex load(int j, int i, int pair) const { return g.grid_row(j)[i].pairs[pair]; }
  __device__ void store(int j, int i, int pair, const Complex* line) const {
    g.store(i, j, group, pair, line[place_in_period(i, kept, length)]);
  }
};

constexpr int pass_threads = slice_pairs * warp_size;
constexpr int values_per_block = 4 * warp_size;

template <class Pass>
__global__ void load_kernel(const __grid_constant__ Pass pass, int first, Complex* lines) {
  const auto pair = static_cast<int>(threadIdx.x % slice_pairs);
  Complex* line = lines + (blockIdx.x * slice_pairs + pair) * pass.length;
#pragma unroll
  for (int step = 0; step < values_per_block; step += warp_size) {
    const auto i =
        static_cast<int>(blockIdx.y * values_per_block + threadIdx.x / slice_pairs) + step;
    if (i < pass.length) line[i] = pass.load(first + static_cast<int>(blockIdx.x), i, pair);
  }
}

template <class Pass>
__global__ void store_kernel(const __grid_constant__ Pass pass, int first, const Complex* lines) {
  const auto thread = static_cast<int>(threadIdx.x);
  const int pair = Pass::has_pairs_innermost ? thread % slice_pairs : thread / warp_size;
  const int place = Pass::has_pairs_innermost ? thread / slice_pairs : thread % warp_size;
  const Complex* line = lines + (blockIdx.x * slice_pairs + pair) * pass.length;
#pragma unroll
  for (int step = 0; step < values_per_block; step += warp_size) {
    const int i = static_cast<int>(blockIdx.y) * values_per_block + place + step;
    if (i < pass.kept) pass.store(first + static_cast<int>(blockIdx.x), i, pair, line);
  }
}

template <class Pass>
void run_pass(const Pass& pass, CudaWorker& worker) {
  const auto size = static_cast<std::size_t>(pass.length);
  // Always the same count, stale lines and all, so that one plan serves the whole run.
  const auto most = static_cast<int>(std::clamp<std::size_t>(
      CudaWorker::workspace_budget / 2 / sizeof(GroupValues) / size, 1, 512));
  Complex* lines = worker.workspace<GroupValues>(most * size)->pairs;
  for (int first = 0; first < pass.lines; first += most) {
    const int count = std::min(most, pass.lines - first);
    load_kernel<<<dim3(count, divide_up(pass.length, values_per_block)), pass_threads, 0,
                  worker.stream()>>>(pass, first, lines);
    worker.transform(reinterpret_cast<cufftComplex*>(lines), 1, pass.length, most * slice_pairs,
                     Pass::direction);
    store_kernel<<<dim3(count, divide_up(pass.kept, values_per_block)), pass_threads, 0,
                   worker.stream()>>>(pass, first, lines);
  }
}

}  // namespace

void grid_back(const Gridding& g, CudaWorker& worker) {
  const int views = g.target.layout.views;
  const dim3 tiles(g.sizes.columns / tile, g.sizes.rows / 2 / tile + 1);
  for (int group = 0; group < divide_up(g.target.box.z.count, slice_group); ++group) {
    run_pass(TermPass{g, group}, worker);
    auto* lines = worker.workspace<TermLine>(static_cast<std::size_t>(views));
    lines_kernel<<<divide_up(views, pass_threads), pass_threads, 0, worker.stream()>>>(g, lines);
    spread_kernel<<<tiles, dim3(warp_size, warps), 0, worker.stream()>>>(g, lines);
    run_pass(ColumnPass{g}, worker);
    run_pass(RowPass{g, group}, worker);
  }
  runtime::check_cuda(cudaGetLastError(), "gridding views");
}

}  // namespace asterism::backproject
