#pragma once

#include "codelets/sart/kernels.hpp"

// SART's work on one square tile, which a block of a GPU holds in its shared memory.

namespace asterism::sart {

// The count of their instructions bounds these kernels. For each step that is written in assembly
// here, the compiler would take several.

/// A range of places from 0 to `last`, in units that are a power of two and longer than it. An
/// instruction clamps to 0 and 1 at no cost, and such a unit keeps whole places exact.
struct PlaceRange {
  float unit;
  float per_unit;
  float last_in_units;

  __device__ __forceinline__ PlaceRange(int last, int power_of_two)
      : unit(static_cast<float>(power_of_two)),
        per_unit(1 / unit),
        last_in_units(static_cast<float>(last) * per_unit) {}
};

/// A place below 2^22 in its parts, without the slow conversions.
struct Split {
  static constexpr unsigned bits_of_zero = 0x4b000000U;

  /// bits_of_zero plus the whole part.
  unsigned bits;
  float fraction;

  /// Of a · b + c units, clamped to the range. NaN gives 0.
  __device__ __forceinline__ Split(float a, float b, float c, const PlaceRange& range) {
    constexpr float integer = 8388608;
    float units = 0;
    asm("fma.rn.sat.f32 %0, %1, %2, %3;" : "=f"(units) : "f"(a), "f"(b), "f"(c));
    units = fminf(units, range.last_in_units);
    const float floored = __fmaf_rd(units, range.unit, integer);
    bits = __float_as_uint(floored);
    fraction = fmaf(units, range.unit, integer - floored);
  }
};

__device__ __forceinline__ float bounded(const Update& update, float value) {
#if __CUDA_ARCH__ >= 800
  asm("max.NaN.f32 %0, %0, %1; min.NaN.f32 %0, %0, %2;"
      : "+f"(value)
      : "f"(update.lower), "f"(update.upper));
  return value;
#else
  return update.bounded(value);
#endif
}

/// A block's tile in shared memory. A thread owns every other pixel of one column. Masked pixels
/// are 0, and so is a border around the tile, so that the sums of all tiles add up to a ray's.
template <int edge>
class BlockTile {
 public:
  static constexpr int threads = 2 * edge;
  static constexpr int pitch = edge + 3;
  static constexpr int size = pitch * pitch;

  __device__ BlockTile(float* shared, const SliceGeometry& slice_geometry)
      : pixels_(shared), slice_geometry_(slice_geometry) {
    for (auto i = static_cast<int>(threadIdx.x); i < size; i += threads) pixels_[i] = 0;
    __syncthreads();
  }

  /// `value_at` takes a place in the image.
  template <class Source>
  __device__ __forceinline__ void load(int column, int row, Source value_at) {
    column_ = column;
    row_ = row;
    mask_ = 0;
#pragma unroll 8
    for (int k = 0; k < owned; ++k) {
      const bool takes_part = is_in_image(k) && slice_geometry_.mask[place_of(k)] != 0;
      const float value = is_in_image(k) ? value_at(place_of(k)) : 0;
      own(k) = takes_part ? value : 0;
      mask_ |= static_cast<unsigned>(takes_part) << k;
    }
  }

  /// Masked pixels are only bounded. In a blank image they count as 0.
  __device__ __forceinline__ void store(const Update& update, float* image, bool is_blank) const {
#pragma unroll 8
    for (int k = 0; k < owned; ++k) {
      if (!is_in_image(k)) continue;
      float& pixel = image[place_of(k)];
      pixel = (mask_ >> k & 1U) != 0 ? own(k) : update.bounded(is_blank ? 0 : pixel);
    }
  }

  /// `corrections` has a spare ray at its end.
  template <bool is_fan>
  __device__ __forceinline__ void correct(const Update& update, const ViewRays& view,
                                          const float* corrections) const {
    const Grid& grid = slice_geometry_.grid;
    const float x = ViewRays::from_middle(column_ + own_column(), grid.columns);
    const float y = ViewRays::from_middle(row_ + own_row(0), grid.rows);
    const PlaceRange rays(grid.rays - 1, 1 << (32 - __clz(grid.rays)));
    const float middle = rays.last_in_units / 2;
    const float offset = rays.per_unit * view.offset.at(x, y);
    const float depth = view.depth.at(x, y);
    const float offset_step = rays.per_unit * view.offset.down;
    const float depth_step = view.depth.down;
    const float* below_zero = corrections - Split::bits_of_zero;
#pragma unroll
    for (int k = 0; k < owned; ++k) {
      const auto down = static_cast<float>(2 * k);
      const Split ray = is_fan ? Split(fmaf(down, offset_step, offset),
                                       __fdividef(1, fmaf(down, depth_step, depth)), middle, rays)
                               : Split(down, offset_step, offset + middle, rays);
      float first = 0;
      float second = 0;
      asm volatile(
          "{.reg .u64 at; mad.wide.u32 at, %2, 4, %3;"
          "ld.global.f32 %0, [at]; ld.global.f32 %1, [at + 4];}"
          : "=f"(first), "=f"(second)
          : "r"(ray.bits), "l"(below_zero));
      const float value = bounded(update, fmaf(ray.fraction, second - first, own(k) + first));
      if ((mask_ >> k & 1U) != 0) own(k) = value;
    }
  }

  /// Adds to `sums`, which is [band][ray]. A ray's bands are the rows of tiles if it is steep, and
  /// otherwise their columns. In a band it meets two tiles at most, and two numbers have the same
  /// sum in either order, so the atomics do not make runs differ.
  __device__ __forceinline__ void project(const ViewRays& view, float* sums) const {
    const Grid& grid = slice_geometry_.grid;
    const RaySpan span = view.rays_through(grid, column_, row_, edge);
    for (int number = span.first + static_cast<int>(threadIdx.x); number < span.end;
         number += threads) {
      const Ray ray = view.ray(number);
      const float entry = ray.entry(column_, row_) + 1;
      const auto slope = static_cast<float>(ray.slope);
      const float sum =
          ray.is_steep ? sum_along<pitch, 1>(entry, slope) : sum_along<1, pitch>(entry, slope);
      const int band = (ray.is_steep ? row_ : column_) / edge;
      if (sum != 0) atomicAdd(sums + band * grid.rays + number, sum);
    }
  }

 private:
  static constexpr int owned = edge / 2;
  static_assert(owned <= 32, "a thread's mask is one word");

  /// Of a ray that lies entry + step · slope pixels across the tile and its border.
  template <int along, int across>
  __device__ __forceinline__ float sum_along(float entry, float slope) const {
    constexpr int unrolled = 16;
    constexpr unsigned bytes = sizeof(float);
    const PlaceRange range(edge + 1, 2 * edge);
    entry *= range.per_unit;
    slope *= range.per_unit;
    float sum = 0;
#pragma unroll 1
    for (int first = 0; first < edge; first += unrolled) {
      const float start = fmaf(static_cast<float>(first), slope, entry);
      auto line = static_cast<unsigned>(__cvta_generic_to_shared(pixels_ + (first + 1) * along)) -
                  Split::bits_of_zero * (across * bytes);
      // Passing through a shuffle keeps the constant above out of each step's address.
      line = __shfl_sync(__activemask(), line, static_cast<int>(threadIdx.x));
#pragma unroll
      for (int step = 0; step < unrolled; ++step) {
        const Split place(static_cast<float>(step), slope, start, range);
        const auto* pixel = static_cast<const float*>(
                                __cvta_shared_to_generic(line + place.bits * (across * bytes))) +
                            step * along;
        sum += fmaf(place.fraction, pixel[across] - pixel[0], pixel[0]);
      }
    }
    return sum;
  }

  __device__ static int own_column() { return static_cast<int>(threadIdx.x % edge); }
  __device__ static int own_row(int k) { return static_cast<int>(threadIdx.x / edge) + 2 * k; }
  __device__ float& own(int k) const {
    return pixels_[(own_row(k) + 1) * pitch + own_column() + 1];
  }

  __device__ bool is_in_image(int k) const {
    return column_ + own_column() < slice_geometry_.grid.columns &&
           row_ + own_row(k) < slice_geometry_.grid.rows;
  }
  __device__ long long place_of(int k) const {
    return static_cast<long long>(row_ + own_row(k)) * slice_geometry_.grid.columns + column_ +
           own_column();
  }

  float* pixels_;
  const SliceGeometry& slice_geometry_;
  int column_ = 0;
  int row_ = 0;
  unsigned mask_ = 0;
};

}  // namespace asterism::sart
