#pragma once

// What both devices compute for upright views, once for a whole column of rays or of voxels.

#include "codelets/projector/rays.hpp"

namespace asterism::projector {

/// Two neighbouring columns of `count` samples, and their shares. Samples beyond them are 0.
struct ColumnPair {
  const float* lower;
  const float* upper;
  float lower_share;
  float upper_share;
  int count;

  /// At this place among `columns`, of which each is `stride` after the last.
  ASTERISM_SHARED static ColumnPair at(float place, const float* first, int stride, int columns,
                                       int count, float weight = 1) {
    const float inside = greater(lesser(place, static_cast<float>(columns)), -1.0F);
    const float below = floorf(inside);
    const auto index = static_cast<int>(below);
    return {first + std::ptrdiff_t{stride} * greater(lesser(index, columns - 1), 0),
            first + std::ptrdiff_t{stride} * lesser(index + 1, columns - 1),
            index >= 0 && index < columns ? weight * (1 - (inside - below)) : 0,
            index + 1 < columns ? weight * (inside - below) : 0, count};
  }
};

/// The planes at which some of these rows of a column may be within the slab.
ASTERISM_SHARED StepRange planes_of(const Projecting& p, const ColumnRays& rays, int first_row,
                                    int last_row) {
  constexpr float far = 1e9F;
  StepRange planes{0, rays.axis == 0 ? p.nx : p.ny};
  planes.keep(rays.across, rays.across_step, -1, static_cast<float>(rays.axis == 0 ? p.ny : p.nx));
  // The rise changes its sign only at the source, which is outside the volume.
  const bool rises = rays.rise_at(0.5F * static_cast<float>(planes.first + planes.end - 1)) > 0;
  const auto top = static_cast<float>(rises ? last_row : first_row);
  const auto bottom = static_cast<float>(rises ? first_row : last_row);
  const float height = rays.height_at(0, p.first_slice);
  planes.keep(height + top * rays.rise, rays.height_step + top * rays.rise_step, -1, far);
  planes.keep(height + bottom * rays.rise, rays.height_step + bottom * rays.rise_step, -far,
              static_cast<float>(p.depth));
  return planes;
}

/// The columns of voxels between which these rays meet plane k.
ASTERISM_SHARED ColumnPair voxels_at(const Projecting& p, const ColumnRays& rays, int k) {
  const int along_x = p.depth;
  const int along_y = along_x * p.nx;
  return ColumnPair::at(rays.across_at(static_cast<float>(k)),
                        p.voxels + std::ptrdiff_t{k} * (rays.axis == 0 ? along_x : along_y),
                        rays.axis == 0 ? along_y : along_x, rays.axis == 0 ? p.ny : p.nx, p.depth);
}

/// The columns of a view whose rays may pass within a voxel of the column of voxels (x, y).
ASTERISM_SHARED StepRange columns_near(const Projecting& p, const PixelMap& map, int x, int y) {
  const float depth = map.depth.level(centred(x, p.nx), centred(y, p.ny));
  const float column = map.column.level(centred(x, p.nx), centred(y, p.ny)) / depth;
  const float reach = greater(fabsf(map.column.x - column * map.depth.x),
                              fabsf(map.column.y - column * map.depth.y)) /
                      (depth - greater(fabsf(map.depth.x), fabsf(map.depth.y)));
  const float index = column - centred(0, p.columns);
  const auto end = static_cast<float>(p.columns);
  return {static_cast<int>(greater(lesser(floorf(index - reach) + 1, end), 0.0F)),
          static_cast<int>(greater(lesser(ceilf(index + reach), end), 0.0F))};
}

/// How a column of rays passes a column of voxels. Row i is at slice height + i · rise of the slab.
struct Passing {
  float weight;
  float height;
  float rise;

  ASTERISM_SHARED Passing(const Projecting& p, const ColumnRays& rays, int x, int y) {
    const auto k = static_cast<float>(rays.axis == 0 ? x : y);
    weight = 1 - fabsf(rays.across_at(k) - static_cast<float>(rays.axis == 0 ? y : x));
    height = rays.height_at(k, p.first_slice);
    rise = rays.rise_at(k);
  }
};

}  // namespace asterism::projector
