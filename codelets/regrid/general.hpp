#pragma once

#include <cmath>
#include <cstddef>

#include "codelets/regrid/slab.hpp"

// Where a sample of a pixel lies in reciprocal space, for any detector and any axis. On an arm, q
// is up to 10⁵ voxels long, which single precision cannot hold to a fraction of one. All points
// here are therefore offsets from the ray through the detector's middle, which is their z axis, and
// the host adds the long part in double precision. As in ewald.hpp, every sum of a product is
// fused.

namespace asterism::regrid {

/// In pixels, from the point at which the middle ray meets the Ewald sphere.
struct RayOffset {
  float x;
  float y;
  float z;
};

/// One of a voxel's coordinates, as a function of a point on the sphere.
struct alignas(16) VoxelCoordinate {
  float per_x;
  float per_y;
  float per_z;
  float constant;

  [[nodiscard]] ASTERISM_SHARED float of(const RayOffset& point) const {
    return fmaf(point.x, per_x, fmaf(point.y, per_y, fmaf(point.z, per_z, constant)));
  }
};

/// The sample at one angle. The floors of these are the voxel, counted from the middle one.
struct GeneralTurn {
  VoxelCoordinate x;
  VoxelCoordinate y;
  VoxelCoordinate z;
};

/// The corners of one pixel.
struct PixelCorners {
  RayOffset top_left;
  RayOffset top_right;
  RayOffset bottom_left;
  RayOffset bottom_right;

  /// Where the ray through a place in the pixel meets the sphere, whose radius is `focus`. The two
  /// fractions go from 0 to 1.
  [[nodiscard]] ASTERISM_SHARED RayOffset on_sphere(float along, float down, float focus) const {
    const RayOffset p = between(between(top_left, top_right, along),
                                between(bottom_left, bottom_right, along), down);
    // The square of the ray's length less that of the focus, and 1 - focus / ray: both would
    // cancel.
    const float excess = fmaf(p.x, p.x, fmaf(p.y, p.y, p.z * fmaf(2, focus, p.z)));
    const float ray = sqrtf(fmaf(focus, focus, excess));
    const float shortfall = excess / (ray * (ray + focus));
    return {fmaf(-p.x, shortfall, p.x), fmaf(-p.y, shortfall, p.y),
            fmaf(-(p.z + focus), shortfall, p.z)};
  }

 private:
  static ASTERISM_SHARED RayOffset between(const RayOffset& a, const RayOffset& b, float part) {
    return {fmaf(part, b.x - a.x, a.x), fmaf(part, b.y - a.y, a.y), fmaf(part, b.z - a.z, a.z)};
  }
};

/// The voxels from `first` up to `end` along one axis, counted from the middle one.
struct VoxelRange {
  float first;
  float end;

  /// `count` of them from `start` on, of a side with this many.
  static ASTERISM_SHARED VoxelRange of(int start, int count, int side) {
    const int first = start - side / 2;
    return {static_cast<float>(first), static_cast<float>(first + count)};
  }

  /// Half a voxel is added to `reach`, for rounding.
  [[nodiscard]] ASTERISM_SHARED bool is_near(float place, float reach) const {
    return fmaxf(first - place, place - end) < reach + 0.5F;
  }
};

/// Part of a volume.
struct BoxPart {
  VoxelRange x;
  VoxelRange y;
  VoxelRange z;
};

/// The samples of any detector's pixels. They are spread evenly between a pixel's corners.
struct GeneralSampling {
  /// Along each side of a pixel, and for each frame.
  int per_side;
  int turns;
  /// The sphere's radius in pixels.
  float focus;
  /// The voxels of the volume along y.
  int height;

  /// As [row][column], with `corner_pitch` in a row. From one pixel to the next there are
  /// `corner_step` of them along both axes: 1 if neighbours share their corners, and else 2.
  const RayOffset* corners;
  int corner_pitch;
  int corner_step;
  /// As [frame][turn].
  const GeneralTurn* turns_of_frames;

  /// The rest serves only to pass over pixels. This is the point at which q is 0.
  RayOffset origin;
  /// How far a pixel's samples can be from its middle, in pixels.
  float pixel_radius;
  /// How far a frame's turns can be from its middle one, in radians.
  float sweep;
  /// Along the volume's axes.
  RayOffset voxels_per_pixel;

  [[nodiscard]] ASTERISM_SHARED PixelCorners corners_of(int row, int column) const {
    const RayOffset* top = corners + (std::ptrdiff_t{row} * corner_pitch + column) * corner_step;
    return {top[0], top[1], top[corner_pitch], top[corner_pitch + 1]};
  }

  /// Of sample `i` along a side.
  [[nodiscard]] ASTERISM_SHARED float fraction_of(int i) const {
    return (static_cast<float>(i) + 0.5F) * (1 / static_cast<float>(per_side));
  }

  /// Of these layers of a slab.
  [[nodiscard]] ASTERISM_SHARED BoxPart ranges_of(const LayerSlab& slab, int first_layer,
                                                  int layers) const {
    return {VoxelRange::of(0, slab.width, slab.width), VoxelRange::of(first_layer, layers, height),
            VoxelRange::of(0, slab.depth, slab.depth)};
  }

  /// How far the samples of a pixel with this middle can be from it in one frame, in pixels.
  [[nodiscard]] ASTERISM_SHARED float reach_of(const RayOffset& middle) const {
    const RayOffset q{middle.x - origin.x, middle.y - origin.y, middle.z - origin.z};
    return pixel_radius + sweep * sqrtf(q.x * q.x + q.y * q.y + q.z * q.z);
  }

  [[nodiscard]] ASTERISM_SHARED bool may_reach(const RayOffset& middle, float reach, int frame,
                                               const BoxPart& part) const {
    const GeneralTurn& turn = turns_of_frames[frame * turns + turns / 2];
    return part.y.is_near(turn.y.of(middle), reach * voxels_per_pixel.y) &&
           part.x.is_near(turn.x.of(middle), reach * voxels_per_pixel.x) &&
           part.z.is_near(turn.z.of(middle), reach * voxels_per_pixel.z);
  }
};

}  // namespace asterism::regrid
