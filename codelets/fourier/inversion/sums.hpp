#pragma once

#include <cmath>

#include "base/maths/elementary.hpp"
#include "codelets/fourier/volume.hpp"

// What is done to the sums of a slab between insertion and the inverse transform.

namespace asterism::runtime {
class CudaWorker;
class Team;
}  // namespace asterism::runtime

namespace asterism::fourier {

void clear_bricks(Brick* bricks, int count, const runtime::Team& team);
void clear_bricks(Brick* bricks, int count, runtime::CudaWorker& worker);

/// One moved copy of the volume: voxel p takes weight * exp(2 pi i z_turns p.z) times the sums at
/// (x . p, y . p, z . p) + offset.
struct SymmetryOp {
  Vec3 x;
  Vec3 y;
  Vec3 z;
  Vec3 offset;
  float weight;
  float z_turns;
  /// Voxels land on voxels, so nothing is interpolated.
  bool on_grid;
};

/// The arguments of superposition, which fills a slab with the sum of some copies of a whole
/// volume: symmetry, or a convolution. Lengths are voxels. The source is interpolated trilinearly,
/// and its weights take no phase:
///
///     sums(p) = Σ weight · exp(2 pi i z_turns p.z) · source((x . p, y . p, z . p) + offset)
struct Superposition {
  LayerPointers<Brick> source;
  BrickGrid grid;
  const SymmetryOp* copies;
  int copy_count;
  /// Voxels further out are set to zero.
  float radius;
  const Index3* origins;
  int brick_count;
  Brick* bricks;

  [[nodiscard]] ASTERISM_SHARED Sample at(const Index3& voxel) const {
    const BrickGrid::Address address = grid.locate(voxel);
    if (address.brick < 0) return {};
    return source.of[address.layer][address.brick].at(address.voxel);
  }

  /// Needs place.x >= 0.
  [[nodiscard]] ASTERISM_SHARED Sample between(const Vec3& place) const {
    const Vec3 low{floorf(place.x), floorf(place.y), floorf(place.z)};
    const Vec3 far = place + -1.0F * low;
    const Index3 cell = converted<int>(low);
    const BrickGrid::Address address = grid.locate(cell);
    const Index3 local = voxel_of<brick_edge>(address.voxel);
    const bool in_one_brick =
        address.brick >= 0 && greater(greater(local.x, local.y), local.z) < brick_edge - 1;
    Sample sum{};
    for (int corner = 0; corner < 8; ++corner) {
      const Index3 step = voxel_of<2>(corner);
      const float weight = (step.x != 0 ? far.x : 1 - far.x) * (step.y != 0 ? far.y : 1 - far.y) *
                           (step.z != 0 ? far.z : 1 - far.z);
      const int voxel = address.voxel + step.x + brick_edge * (step.y + brick_edge * step.z);
      add_scaled(sum,
                 in_one_brick ? source.of[address.layer][address.brick].at(voxel) : at(cell + step),
                 weight);
    }
    return sum;
  }

  /// What one copy gives voxel p.
  [[nodiscard]] ASTERISM_SHARED Sample term(const SymmetryOp& copy, const Vec3& p) const {
    const Vec3 place = Vec3{dot(copy.x, p), dot(copy.y, p), dot(copy.z, p)} + copy.offset;
    const float side = place.x < 0 ? -1.0F : 1.0F;
    Sample value = copy.on_grid ? at(converted<int>(side * place)) : between(side * place);
    value.im *= side;
    if (copy.z_turns == 0) return value;
    const float cosine = cosine_of_turns(copy.z_turns * p.z);
    const float sine = sine_of_turns(copy.z_turns * p.z);
    return {value.re * cosine - value.im * sine, value.re * sine + value.im * cosine, value.weight,
            0};
  }
};

void superpose(const Superposition& superposition, const runtime::Team& team);
void superpose(const Superposition& superposition, runtime::CudaWorker& worker);

/// Rings of equal |p|. They are half a shell of the unpadded map wide, so that both rounding to
/// the nearest shell and rounding down can be made from them.
struct Rings {
  float per_voxel;
  /// Voxels with a larger |p|^2 belong to no ring.
  int cutoff;
  int count;

  [[nodiscard]] ASTERISM_SHARED int of(int r2) const {
    return lesser(static_cast<int>(sqrtf(static_cast<float>(r2)) * per_voxel), count - 1);
  }
};

/// The sum of the weights in one ring, and the number of its voxels.
struct RingTotal {
  double weight;
  double voxels;
};

/// The arguments of the ring survey. For each voxel p of a slab with |p|² <= cutoff, in voxels:
///
///     totals[floor(|p| · per_voxel)] += (weight(p), 1)
struct RingSurvey {
  const Brick* bricks;
  const Index3* origins;
  int brick_count;
  Rings rings;
  RingTotal* totals;
};

/// The CPU's members add to the totals, which must start at zero. The GPU's kernel does the same.
void survey_rings(const RingSurvey& survey, const runtime::Team& team);
void survey_rings(const RingSurvey& survey, runtime::CudaWorker& worker);

}  // namespace asterism::fourier
