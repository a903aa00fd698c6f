#include "codelets/regrid/pixels.cuh"

// A thread counts its pixel's samples in 32 cells of shared memory, each of which holds a voxel's
// index and its count. No two voxels of a block of 3 x 3 x 3 have the same cell, so the slab is
// mostly touched once for each voxel. A sample whose cell holds another voxel empties it first.

namespace asterism::regrid {
namespace {

constexpr unsigned voxel_cells = 32;
// So many points of a pixel stay in registers while they are turned.
constexpr int points_at_once = 8;

class VoxelCounts {
 public:
  /// `cells` has those of the block, as [cell][thread].
  __device__ VoxelCounts(const LayerSlab& slab, const PixelValue& value, uint2* cells)
      : slab_(slab), value_(value), cells_(cells + threadIdx.x) {
#pragma unroll
    for (unsigned i = 0; i < voxel_cells; ++i) cells_[i * block_threads] = {0, 0};
  }

  /// The three count from the slab's first voxel, and may be outside it.
  __device__ void add(unsigned column, unsigned layer, unsigned section) {
    const auto width = static_cast<unsigned>(slab_.width);
    const auto layers = static_cast<unsigned>(slab_.layers);
    if (column >= width || layer >= layers || section >= static_cast<unsigned>(slab_.depth)) return;
    const unsigned voxel = (section * layers + layer) * width + column;
    uint2& cell = cells_[(column + 3 * layer + 9 * section) % voxel_cells * block_threads];
    const uint2 held = cell;
    if (held.x != voxel) empty(held);
    cell = {voxel, held.x == voxel ? held.y + 1 : 1};
  }

  __device__ void finish() const {
    for (unsigned i = 0; i < voxel_cells; ++i) empty(cells_[i * block_threads]);
  }

 private:
  __device__ void empty(uint2 cell) const {
    if (cell.y != 0) add_to_voxel<true>(slab_, cell.x, cell.y, value_);
  }

  const LayerSlab& slab_;
  PixelValue value_;
  uint2* cells_;
};

// From the range's first voxel. A place below that wraps round to a large number.
__device__ unsigned voxel_in(const VoxelRange& range, float place) {
  return static_cast<unsigned>(__float2int_rd(place)) -
         static_cast<unsigned>(static_cast<int>(range.first));
}

template <class T>
__global__ void __launch_bounds__(block_threads)
    scatter_general(Scattering s, GeneralSampling sampling, frames::ValidValues<T> valid) {
  __shared__ uint2 cells[voxel_cells * block_threads];
  Pixel pixel;
  if (!read_own_pixel<true>(s, valid, pixel)) return;
  const BoxPart part = sampling.ranges_of(s.slab, s.slab.first_layer, s.slab.layers);
  const PixelCorners corners = sampling.corners_of(pixel.row, pixel.column);
  const RayOffset middle = corners.on_sphere(0.5F, 0.5F, sampling.focus);
  if (!sampling.may_reach(middle, sampling.reach_of(middle), pixel.frame, part)) return;

  VoxelCounts counts(s.slab, pixel.value, cells);
  const GeneralTurn* turns = sampling.turns_of_frames + pixel.frame * sampling.turns;
  const int all = sampling.per_side * sampling.per_side;
  for (int first = 0, i = 0, j = 0; first < all; first += points_at_once) {
    RayOffset points[points_at_once];
#pragma unroll
    for (RayOffset& point : points) {
      point = corners.on_sphere(sampling.fraction_of(i), sampling.fraction_of(j), sampling.focus);
      i = i + 1 < sampling.per_side ? i + 1 : 0;
      j += i == 0 ? 1 : 0;
    }
    for (int k = 0; k < sampling.turns; ++k) {
      const GeneralTurn turn = turns[k];
#pragma unroll
      for (int n = 0; n < points_at_once; ++n) {
        if (first + n >= all) break;
        counts.add(voxel_in(part.x, turn.x.of(points[n])), voxel_in(part.y, turn.y.of(points[n])),
                   voxel_in(part.z, turn.z.of(points[n])));
      }
    }
  }
  counts.finish();
}

}  // namespace

void scatter(const Scattering& s, const GeneralSampling& sampling, runtime::CudaWorker& worker) {
  launch_on_pixels(s, worker, [&](dim3 blocks, auto valid) {
    scatter_general<<<blocks, block_threads, 0, worker.stream()>>>(s, sampling, valid);
  });
}

}  // namespace asterism::regrid
