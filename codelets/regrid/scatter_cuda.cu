#include <initializer_list>

#include "codelets/regrid/pixels.cuh"

// A thread takes one pixel of one frame. It cuts the samples into parcels that fit a window of
// 4 x 2 x 4 voxels, and counts each parcel in shared memory, in the cell that the low bits of a
// voxel's numbers name. So the slab is touched once for each voxel and parcel.

namespace asterism::regrid {
namespace {

constexpr int window_cells = 32;
constexpr int most_turns = 8;

// How far a parcel may reach, in voxels: less than the window by a voxel and some rounding.
constexpr float widest_parcel = 2.95F;
constexpr float tallest_parcel = 0.98F;

// A cell's offset in bytes has these bits, above those of the lane.
constexpr unsigned x_bit = 7;
constexpr unsigned z_bit = 9;
constexpr unsigned layer_bit = 11;

// Adding this constant, rounded down, leaves a number's floor at that bit.
template <unsigned bit>
__device__ unsigned low_bits_of_floor(float value) {
  return __float_as_uint(__fadd_rd(value, 1.5F * (1U << (23 - bit)))) & 3U << bit;
}

__device__ unsigned& cell_at(unsigned* cells, unsigned offset) {
  return *reinterpret_cast<unsigned*>(reinterpret_cast<char*>(cells) + offset);
}

struct VoxelSum {
  int first_i, end_i;
  int first_j, end_j;
};

// The lowest voxel of a window around the parcel. No sample is further from the middle between its
// ends than half the way from one end to the other.
__device__ int3 find_window(const PixelSampling& s, const Pixel& pixel, const VoxelSum& parcel,
                            const ScaledTurn& first, const ScaledTurn& last) {
  SpherePoint middle{};
  float y = 0;
  for (const int2 corner :
       {int2{parcel.first_i, parcel.first_j}, int2{parcel.end_i - 1, parcel.end_j - 1}}) {
    const SpherePoint point = s.point(pixel.column, corner.x, pixel.row, corner.y);
    const SampleRow row = s.rows[pixel.row * s.per_side + corner.y];
    middle.x += 0.5F * point.x;
    middle.z += 0.5F * point.z;
    y +=
        0.5F * (static_cast<float>(row.layer) + row.fraction + row.y_in_voxels * point.z / s.focus);
  }
  const ScaledTurn between{0.5F * (first.cosine + last.cosine), 0.5F * (first.sine + last.sine)};
  return {__float2int_rd(turned_x(middle, between) - 1.5F), __float2int_rd(y - 0.5F),
          __float2int_rd(turned_z(middle, between) - 1.5F)};
}

template <bool is_full>
__device__ void count_parcel(const PixelSampling& s, const Pixel& pixel, const VoxelSum& parcel,
                             const ScaledTurn (&turns)[most_turns], int turn_count, unsigned* cells,
                             unsigned base) {
  for (int j = parcel.first_j; j < parcel.end_j; ++j) {
    const SampleRow row = s.rows[pixel.row * s.per_side + j];
    for (int i = parcel.first_i; i < parcel.end_i; ++i) {
      const SpherePoint point =
          point_on_sphere(__ldg(s.columns + pixel.column * s.per_side + i), row, s.focus);
      const unsigned layer = base | (point.layer & 1) << layer_bit;
#pragma unroll
      for (int k = 0; k < most_turns; ++k) {
        if (!is_full && k >= turn_count) break;
        atomicAdd(&cell_at(cells, layer | low_bits_of_floor<x_bit>(turned_x(point, turns[k])) |
                                      low_bits_of_floor<z_bit>(turned_z(point, turns[k]))),
                  1U);
      }
    }
  }
}

template <bool is_corrected>
__device__ void empty_window(const LayerSlab& slab, int3 window, const PixelValue& value,
                             unsigned* cells, unsigned base) {
  unsigned filled = 0;
  const auto offset_of = [&](int cell) {
    return base | (window.x + cell % 4 & 3) << x_bit | (window.z + cell / 4 % 4 & 3) << z_bit |
           (window.y + cell / 16 & 1) << layer_bit;
  };
#pragma unroll
  for (int cell = 0; cell < window_cells; ++cell)
    filled |= (cell_at(cells, offset_of(cell)) != 0 ? 1U : 0U) << cell;
  for (; filled != 0; filled &= filled - 1) {
    const int cell = __ffs(static_cast<int>(filled)) - 1 & window_cells - 1;
    const unsigned count = cell_at(cells, offset_of(cell));
    cell_at(cells, offset_of(cell)) = 0;
    const std::size_t voxel =
        slab.index_of(window.x + cell % 4, window.y + cell / 16, window.z + cell / 4 % 4);
    if (voxel != slab.voxels()) add_to_voxel<is_corrected>(slab, voxel, count, value);
  }
}

// How many samples a parcel may have along a side of the pixel, and how many turns.
__device__ int2 size_parcels(const PixelSampling& s, const Pixel& pixel) {
  // The sphere shortens every step on the detector. A step along one axis moves a point along
  // another by at most the sine of the scattering angle.
  const float x = fabsf(s.columns[pixel.column * s.per_side]) + 1;
  const float y = fabsf(s.rows[pixel.row * s.per_side].y) + 1;
  const float across = hypotf(x, y);
  const float sine = across / hypotf(across, s.focus);
  const float step = 1 / (s.scale * static_cast<float>(s.per_side));
  const float side =
      fminf(floorf(tallest_parcel / (step * (1 + 0.5F * sine * sine))) + 1, s.per_side);
  const float room = widest_parcel - (side - 1) * step * (1 + sine);
  const float radius = hypotf(x, across * sine) / s.scale;
  const float turns = fminf(floorf(room / fmaxf(radius * s.turn_step, 1e-6F)) + 1, most_turns);
  return {static_cast<int>(side), static_cast<int>(turns)};
}

template <bool is_corrected>
__device__ void add_pixel(const Scattering& s, const PixelSampling& sampling, const Pixel& pixel,
                          unsigned* cells, unsigned base) {
  const ScaledTurn* turns_of_frame = sampling.turns_of_frames + pixel.frame * sampling.turns;
  const int2 size = size_parcels(sampling, pixel);
  for (int k = 0; k < sampling.turns; k += size.y) {
    const int turn_count = min(size.y, sampling.turns - k);
    ScaledTurn turns[most_turns];
#pragma unroll
    for (int n = 0; n < most_turns; ++n) turns[n] = turns_of_frame[k + min(n, turn_count - 1)];
    for (int j = 0; j < sampling.per_side; j += size.x) {
      for (int i = 0; i < sampling.per_side; i += size.x) {
        const VoxelSum parcel{i, min(i + size.x, sampling.per_side), j,
                              min(j + size.x, sampling.per_side)};
        const int3 window = find_window(sampling, pixel, parcel, turns[0], turns[most_turns - 1]);
        const int half = max(s.slab.width, s.slab.depth) / 2 + 4;
        if (abs(window.x) > half || abs(window.z) > half || window.y + 1 < s.slab.first_layer ||
            window.y >= s.slab.first_layer + s.slab.layers) {
          continue;
        }
        if (turn_count == most_turns) {
          count_parcel<true>(sampling, pixel, parcel, turns, turn_count, cells, base);
        } else {
          count_parcel<false>(sampling, pixel, parcel, turns, turn_count, cells, base);
        }
        empty_window<is_corrected>(s.slab, window, pixel.value, cells, base);
      }
    }
  }
}

// A job without corrections has an instance of its own, which spends no register on them. Seven
// blocks leave each thread enough registers not to spill.
template <class T, bool is_corrected>
__global__ void __launch_bounds__(block_threads, 7)
    scatter_pixels(Scattering s, PixelSampling sampling, frames::ValidValues<T> valid) {
  __shared__ unsigned cells[window_cells * block_threads];
  Pixel pixel;
  if (!read_own_pixel<is_corrected>(s, valid, pixel)) return;

  const unsigned base = threadIdx.x / warp_lanes << (layer_bit + 1) | threadIdx.x % warp_lanes * 4;
#pragma unroll
  for (unsigned cell = 0; cell < window_cells; ++cell) cell_at(cells, base | cell << x_bit) = 0;
  add_pixel<is_corrected>(s, sampling, pixel, cells, base);
}

}  // namespace

void scatter(const Scattering& s, const PixelSampling& sampling, runtime::CudaWorker& worker) {
  launch_on_pixels(s, worker, [&](dim3 blocks, auto valid) {
    using T = decltype(valid.plain.low);
    const auto kernel = s.is_corrected() ? scatter_pixels<T, true> : scatter_pixels<T, false>;
    kernel<<<blocks, block_threads, 0, worker.stream()>>>(s, sampling, valid);
  });
}

}  // namespace asterism::regrid
