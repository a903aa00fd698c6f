#pragma once

// Filtered backprojection for views that are given as vectors. For a cone it is the method of
// Feldkamp, Davis and Kress (J. Opt. Soc. Am. A 1, 612), or FDK.

#include "codelets/backproject/project.hpp"
#include "codelets/projector/general_rays.hpp"

namespace asterism::backproject {

using projector::Float3;

ASTERISM_SHARED float dot(const Float3& a, const Float3& b) {
  return a.x * b.x + a.y * b.y + a.z * b.z;
}

/// What the weights of one view's pixels are made of. Its columns and rows count from the middle.
struct WeightedView {
  /// The ray q to a pixel, in units of the source's distance from the detector.
  projector::PixelVector ray;
  /// Of unit length, along the detector's rows.
  Float3 along_rows;
  /// How far the source moves in a radian, in pixels.
  Float3 velocity;
  /// The ray's angle γ from the axis, or a parallel ray's distance, is that of (inward, sideways).
  projector::LinearForm inward;
  projector::LinearForm sideways;
  /// In radians, from the first view of a short scan.
  float angle;
};

/// The way in which rays that were measured twice share their weight.
struct Redundancy {
  enum class Kind { even, short_scan, offset };

  Kind kind = Kind::even;
  /// For a short scan, half of what it has beyond half a turn. For an offset detector, the γ of its
  /// short side, negated, so that the sign is that of the long side.
  float reach = 0;

  /// From 0 to 2, by Parker (Med. Phys. 9, 254) and by Wang (Med. Phys. 29, 1634).
  [[nodiscard]] ASTERISM_SHARED float at(float beta, float gamma) const {
    constexpr float pi = 3.14159265F;
    if (kind == Kind::offset) return 1 + sinf(pi / 2 * greater(lesser(gamma / reach, 1.0F), -1.0F));
    if (kind == Kind::even) return 1;
    float phase = 2;
    if (beta < 2 * (reach + gamma)) {
      phase = beta / (reach + gamma);
    } else if (beta > pi + 2 * gamma) {
      phase = greater(pi + 2 * reach - beta, 0.0F) / greater(reach - gamma, 1e-20F);
    }
    return 1 - cosf(pi / 2 * phase);
  }
};

/// The weights before the filter, in place. With û along the rows and s' the source's velocity:
///
///     pixel *= redundancy · |s' · (û |q|² - q (q · û))| / (|q| |û × q|²)
///
/// For an upright detector the fraction is the source's radius times the cosine of the ray's angle
/// to the central ray. Those of a parallel beam are the same for all pixels.
struct ConeWeighting {
  scan::LineIntegrals lines;
  /// Of the first kept line.
  int first_row;
  int detector_rows;
  bool is_parallel;
  Redundancy redundancy;
  const WeightedView* views;

  [[nodiscard]] ASTERISM_SHARED float gamma_at(const WeightedView& view, float column) const {
    const float sideways = view.sideways.level(column, 0);
    return is_parallel ? sideways : atan2f(sideways, view.inward.level(column, 0));
  }
  [[nodiscard]] ASTERISM_SHARED float of_column(const WeightedView& view, int x) const {
    return redundancy.at(view.angle, gamma_at(view, projector::centred(x, lines.width)));
  }
  [[nodiscard]] ASTERISM_SHARED float of_pixel(const WeightedView& view, int x, int line) const {
    const Float3 q = view.ray.at(projector::centred(x, lines.width),
                                 projector::centred(first_row + line, detector_rows));
    const float square = dot(q, q);
    const float along = dot(q, view.along_rows);
    return fabsf(dot(view.velocity, view.along_rows) * square - dot(view.velocity, q) * along) /
           (sqrtf(square) * (square - along * along));
  }
};

void weigh_cone(const ConeWeighting& weighting, const runtime::Team& team);
void weigh_cone(const ConeWeighting& weighting, runtime::CudaWorker& worker);

/// The arguments of backprojection through each view's PixelMap. The box's places are in the maps'
/// unit, and its origin is where the middle of the detector lies among the filtered values:
///
///     voxel += scale · Σ filtered[view](u, v) / depth²
struct ConeBackprojection {
  Backprojection common;
  const projector::PixelMap* maps;
  bool is_fan;
  /// A voxel's column and depth do not depend on its z.
  bool is_upright;
  /// The most pixels that a unit at the origin covers in a view. It only chooses among kernels.
  float magnification;

  /// Where a voxel lands, in array indices, and its weight. In an upright view the row grows by
  /// `rise` from each slice to the next.
  struct Landing {
    float column;
    float row;
    float rise;
    float weight;
  };

  [[nodiscard]] ASTERISM_SHARED Landing landing_of(const projector::PixelMap& map, float x, float y,
                                                   float z) const {
    const float inverse = 1 / fmaf(z, map.depth.z, map.depth.level(x, y));
    const float row_scale = is_fan ? 1 : inverse;
    return {fmaf(fmaf(z, map.column.z, map.column.level(x, y)), inverse, u_origin),
            fmaf(fmaf(z, map.row.z, map.row.level(x, y)), row_scale, v_origin),
            map.row.z * z_step * row_scale, inverse * inverse};
  }

  /// Row 0 of column 0 of a view.
  [[nodiscard]] ASTERISM_SHARED const float* view_at(int view) const {
    return common.filtered + common.layout.start_of(view, 0);
  }

  /// These three repeat the box's, in single precision.
  float u_origin = static_cast<float>(common.box.u_origin);
  float v_origin = static_cast<float>(common.box.v_origin);
  float z_step = static_cast<float>(common.box.z.step);
};

void project_cone_back(const ConeBackprojection& backprojection, const runtime::Team& team);
void project_cone_back(const ConeBackprojection& backprojection, runtime::CudaWorker& worker);

}  // namespace asterism::backproject
