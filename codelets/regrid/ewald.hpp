#pragma once

#include <cmath>

#include "base/host_device.hpp"

// Where a sample of a pixel lies in reciprocal space, if the detector stands square to the beam and
// the sample turns about y. Every sum of a product is a fused one, so that all devices round alike
// and a sample on a border goes to the same voxel on each.

namespace asterism::regrid {

/// A row of samples across the detector.
struct SampleRow {
  /// From the beam, in pixels and in voxels.
  float y;
  float y_in_voxels;
  /// The layer of the volume that it would reach on a flat sphere, and how far into that layer.
  /// Kept apart, they leave the curvature all its digits.
  int layer;
  float fraction;
};

/// A point on the Ewald sphere before the sample turns, in pixels.
struct SpherePoint {
  float x;
  float z;
  int layer;
};

/// The cosine and sine of an angle, over the scale.
struct alignas(8) ScaledTurn {
  float cosine;
  float sine;
};

/// `focus` is the detector's distance in pixels.
ASTERISM_SHARED SpherePoint point_on_sphere(float x, const SampleRow& row, float focus) {
  const float across = fmaf(x, x, row.y * row.y);
  const float ray = sqrtf(fmaf(focus, focus, across));
  // 1 - focus / ray, which would cancel.
  const float shortfall = across / (ray * (ray + focus));
  return {fmaf(-x, shortfall, x), -focus * shortfall,
          row.layer + static_cast<int>(floorf(fmaf(-row.y_in_voxels, shortfall, row.fraction)))};
}

/// The floors of these two are the voxel, counted from the middle one.
ASTERISM_SHARED float turned_x(const SpherePoint& point, const ScaledTurn& turn) {
  return fmaf(point.x, turn.cosine, fmaf(point.z, turn.sine, 0.5F));
}

ASTERISM_SHARED float turned_z(const SpherePoint& point, const ScaledTurn& turn) {
  return fmaf(-point.x, turn.sine, fmaf(point.z, turn.cosine, 0.5F));
}

/// The samples of such a detector's pixels. One that is (X, Y) pixels from the beam, with the focus
/// F and the angle A, is in voxel floor(Q + 0.5), counted from the middle one:
///
///     e = F (X, Y, F) / sqrt(X² + Y² + F²) - (0, 0, F)
///     Q = (e.x cos A + e.z sin A,  e.y,  e.z cos A - e.x sin A) / scale
struct PixelSampling {
  int width;
  /// Along each side of a pixel, and for each frame.
  int per_side;
  int turns;
  /// The detector's distance in pixels.
  float focus;
  float scale;
  /// In radians, between two turns of a frame.
  float turn_step;
  /// Each has `per_side` for each column or row of pixels.
  const float* columns;
  const SampleRow* rows;
  /// As [frame][turn].
  const ScaledTurn* turns_of_frames;

  [[nodiscard]] ASTERISM_SHARED SpherePoint point(int column, int i, int row, int j) const {
    return point_on_sphere(columns[column * per_side + i], rows[row * per_side + j], focus);
  }
};

}  // namespace asterism::regrid
