// The adjoint projection on a GPU. A warp owns consecutive voxels of one column, and a block a
// patch of columns, which share their pixels in the first-level cache.

#include "codelets/projector/general_rays.hpp"
#include "codelets/projector/resampling.cuh"
#include "runtime/cuda/cuda_worker.hpp"

namespace asterism::projector {
namespace {

constexpr int patch = 4;
constexpr int threads = warp * patch * patch;

template <RayKind kind>
__global__ void weigh_kernel(const __grid_constant__ Projecting p) {
  const auto column = static_cast<int>(blockIdx.y * blockDim.y + threadIdx.y);
  for (auto i = static_cast<int>(threadIdx.x); column < p.columns && i < p.pitch(); i += warp)
    weigh_pixel<kind>(p, static_cast<int>(blockIdx.x), column, i);
}

/// How a column of rays passes the voxels of a warp. Rows count from `pixels`, the one that is
/// nearest to the middle voxel, which keeps the places small and so exact.
struct alignas(16) RowPlaces {
  const float* pixels;
  /// The place of the middle voxel among the rows, and that from a voxel to the next.
  float middle;
  float step;
  float weight;
  /// From a row to the next, in slices.
  float gap;
  /// Only zeros are near these places, and they keep within the borders.
  float least;
  float most;

  template <RayKind kind>
  __device__ static RowPlaces of(const Projecting& p, const float* pixels, const Passing& passing,
                                 int middle_z) {
    const float step = 1 / passing.rise;
    const float above = static_cast<float>(middle_z) - passing.height;
    const float row = rintf(fminf(fmaxf(above * step, static_cast<float>(p.first_row)),
                                  static_cast<float>(p.first_row + p.row_count)));
    const float reach = kind == RayKind::level ? 0 : ceilf(fabsf(step));
    return {pixels + static_cast<int>(row),
            fmaf(-row, passing.rise, above) * step,
            step,
            passing.weight,
            fabsf(passing.rise),
            static_cast<float>(p.first_row) - reach - row,
            static_cast<float>(p.first_row + p.row_count - 1) + reach - row};
  }

  /// Whether the places of these voxels, counted from the middle one, need no bounds.
  [[nodiscard]] __device__ bool holds(int first, int last) const {
    const float a = fmaf(static_cast<float>(first), step, middle);
    const float b = fmaf(static_cast<float>(last), step, middle);
    return fminf(a, b) >= least && fmaxf(a, b) <= most;
  }
};

/// The sum over the rows that see a voxel at this place. With 2 `taps` those are the rows on either
/// side of it, and with 3 the nearest one and its neighbours. 0 stands for any number.
template <int taps>
__device__ float sum_near(const RowPlaces& s, float place) {
  const Rounded row = taps == 3 ? Rounded::to_nearest(place) : Rounded::down(place);
  const float* near = Column(s.pixels).at(row);
  float sum = __saturatef(fmaf(fabsf(row.beyond), -s.gap, 1)) * __ldg(near);
  sum = fmaf(__saturatef(fmaf(row.beyond, s.gap, 1 - s.gap)), __ldg(near + 1), sum);
  if (taps == 3) sum = fmaf(__saturatef(fmaf(row.beyond, -s.gap, 1 - s.gap)), __ldg(near - 1), sum);
#pragma unroll 1
  for (int i = 1; taps == 0 && static_cast<float>(i) < fabsf(s.step); ++i) {
    const auto further = static_cast<float>(i);
    sum = fmaf(__saturatef(fmaf(further + row.beyond, -s.gap, 1)), __ldg(near - i), sum);
    sum = fmaf(__saturatef(fmaf(further + 1 - row.beyond, -s.gap, 1)), __ldg(near + 1 + i), sum);
  }
  return sum;
}

template <int taps, bool is_inside, int each>
__device__ void add_rising(const RowPlaces& s, float (&sums)[each]) {
  const float first = fmaf(static_cast<float>(threadIdx.x), s.step, s.middle);
#pragma unroll
  for (int n = 0; n < each; ++n) {
    const float place = fmaf(n * warp - each * warp / 2, s.step, first);
    sums[n] =
        fmaf(s.weight, sum_near<taps>(s, is_inside ? place : fminf(fmaxf(place, s.least), s.most)),
             sums[n]);
  }
}

template <RayKind kind, bool is_inside, int each>
__device__ void add_rays(const RowPlaces& s, float (&sums)[each]) {
  if constexpr (kind == RayKind::level) {
    const int first = static_cast<int>(s.middle) + static_cast<int>(threadIdx.x) - each * warp / 2;
#pragma unroll
    for (int n = 0; n < each; ++n) {
      const int row = first + n * warp;
      if (is_inside || (row >= static_cast<int>(s.least) && row <= static_cast<int>(s.most)))
        sums[n] = fmaf(s.weight, __ldg(s.pixels + first + n * warp), sums[n]);
    }
  } else if (s.gap >= 1) {
    add_rising<2, is_inside>(s, sums);
  } else if (s.gap > 0.6667F) {
    add_rising<3, is_inside>(s, sums);
  } else {
    add_rising<0, false>(s, sums);
  }
}

template <RayKind kind, int each>
__global__ void __launch_bounds__(threads, 2) upright_kernel(const __grid_constant__ Projecting p) {
  // Each lane prepares one column of rays for all: so many columns of several views at once.
  constexpr int columns_at_once = 4;
  constexpr int half = each * warp / 2;
  __shared__ RowPlaces of_block[patch][patch][warp];
  RowPlaces* places = of_block[threadIdx.z][threadIdx.y];
  const auto x = static_cast<int>(blockIdx.x * patch + threadIdx.y);
  const auto y = static_cast<int>(blockIdx.y * patch + threadIdx.z);
  if (x >= p.nx || y >= p.ny) return;
  const auto lane = static_cast<int>(threadIdx.x);
  const int first_z = static_cast<int>(blockIdx.z) * warp * each;

  float sums[each] = {};
  for (int first = 0; first < p.views; first += warp / columns_at_once) {
    const int view = first + lane / columns_at_once;
    const StepRange near = view < p.views ? columns_near(p, p.lines[view].map, x, y) : StepRange{};
    for (int column = near.first + lane % columns_at_once; __any_sync(~0U, column < near.end);
         column += columns_at_once) {
      RowPlaces own{};
      if (column < near.end) {
        own = RowPlaces::of<kind>(p, p.weighted_column(view, column),
                                  Passing(p, ColumnRays(p.rays[p.line_of(view, column)]), x, y),
                                  first_z + half);
      }
      __syncwarp();
      places[lane] = own;
      __syncwarp();
      const unsigned inside = __ballot_sync(~0U, own.holds(-half, half - 1));
#pragma unroll 1
      for (unsigned left = __ballot_sync(~0U, own.weight > 0); left != 0; left &= left - 1) {
        const RowPlaces next = places[__ffs(static_cast<int>(left)) - 1];
        if ((inside & left & -left) != 0) {
          add_rays<kind, true>(next, sums);
        } else {
          add_rays<kind, false>(next, sums);
        }
      }
    }
  }

#pragma unroll
  for (int n = 0; n < each; ++n) {
    const int z = first_z + lane + n * warp;
    if (z < p.depth) p.voxel_column(x, y)[z] += sums[n];
  }
}

__global__ void __launch_bounds__(threads) general_kernel(const __grid_constant__ Projecting p) {
  const auto x = static_cast<int>(blockIdx.x * patch + threadIdx.y);
  const auto y = static_cast<int>(blockIdx.y * patch + threadIdx.z);
  const auto z = static_cast<int>(blockIdx.z * warp + threadIdx.x);
  if (x >= p.nx || y >= p.ny || z >= p.depth) return;
  const Float3 voxel{centred(x, p.nx), centred(y, p.ny), centred(p.first_slice + z, p.nz)};
  float sum = 0;
  for (int view = 0; view < p.views; ++view) {
    const ViewLines lines = p.lines[view];
    const PixelBox box = PixelBox::near(p, lines.map, voxel);
    for (int column = box.columns.first; column < box.columns.end; ++column) {
      const float* pixels = p.weighted_column(view, column);
      for (int row = box.rows.first; row < box.rows.end; ++row) {
        sum = fmaf(weight_of(lines, centred(column, p.columns), centred(row, p.rows), voxel),
                   __ldg(pixels + row), sum);
      }
    }
  }
  p.voxel_column(x, y)[z] += sum;
}

}  // namespace

void project_adjoint(RayKind kind, const Projecting& p, runtime::CudaWorker& worker) {
  constexpr int weighed_columns = 8;
  auto* weigh =
      kind == RayKind::general ? weigh_kernel<RayKind::general> : weigh_kernel<RayKind::upright>;
  weigh<<<dim3(p.views, divide_up(p.columns, weighed_columns)), dim3(warp, weighed_columns), 0,
          worker.stream()>>>(p);

  const dim3 block(warp, patch, patch);
  const auto blocks = [&](int each) {
    return dim3(divide_up(p.nx, patch), divide_up(p.ny, patch), divide_up(p.depth, warp * each));
  };
  if (kind == RayKind::general) {
    general_kernel<<<blocks(1), block, 0, worker.stream()>>>(p);
  } else {
    with_places_each<1, 4, 8, 10>(p.depth, [&](auto places) {
      constexpr int each = decltype(places)::value;
      auto* kernel = kind == RayKind::level ? upright_kernel<RayKind::level, each>
                                            : upright_kernel<RayKind::upright, each>;
      kernel<<<blocks(each), block, 0, worker.stream()>>>(p);
    });
  }
  runtime::check_cuda(cudaGetLastError(), "projecting back");
}

}  // namespace asterism::projector
