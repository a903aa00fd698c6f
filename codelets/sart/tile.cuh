#pragma once

#include "codelets/sart/kernels.hpp"

// SART's work on one square tile, which a block of a GPU holds in its shared memory.

namespace asterism::sart {

/// A place from 0 to 2^22 in its parts, without the slow conversions.
struct Split {
  int whole;
  float fraction;

  __device__ __forceinline__ explicit Split(float place) {
    constexpr float integer = 8388608;
    const float floored = __fadd_rd(place, integer);
    whole = __float_as_int(floored) - __float_as_int(integer);
    fraction = place - (floored - integer);
  }
};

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
    const float offset = view.offset.at(x, y);
    const float depth = view.depth.at(x, y);
    const float offset_step = view.offset.down;
    const float depth_step = view.depth.down;
    const auto last = static_cast<float>(grid.rays - 1);
#pragma unroll
    for (int k = 0; k < owned; ++k) {
      const auto down = static_cast<float>(2 * k);
      float place = offset + down * offset_step;
      if (is_fan) place = __fdividef(place, depth + down * depth_step);
      // These also turn the NaN of a pixel beyond the image into a ray.
      const Split ray(fminf(fmaxf(place + last / 2, 0), last));
      const float first = corrections[ray.whole];
      const float gain = first + ray.fraction * (corrections[ray.whole + 1] - first);
      if ((mask_ >> k & 1U) != 0) own(k) = update.bounded(own(k) + gain);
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
      const int along = ray.is_steep ? pitch : 1;
      const int across = pitch + 1 - along;
      const float* line = pixels_;
      float sum = 0;
#pragma unroll
      for (int step = 0; step < edge; ++step) {
        line += along;
        const Split place(fminf(fmaxf(entry + static_cast<float>(step) * slope, 0), edge + 1));
        const float* pixel = line + place.whole * across;
        sum += pixel[0] + place.fraction * (pixel[across] - pixel[0]);
      }
      const int band = (ray.is_steep ? row_ : column_) / edge;
      if (sum != 0) atomicAdd(sums + band * grid.rays + number, sum);
    }
  }

 private:
  static constexpr int owned = edge / 2;
  static_assert(owned <= 32, "a thread's mask is one word");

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
