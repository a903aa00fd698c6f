#pragma once

#include "codelets/fourier/spectra/transform.hpp"

namespace asterism::fourier {

/// A soft circular mask on each of the two diffracted beams, in pixels. It turns a beam's image m,
/// at the distance r from the origin, into
///
///     m + o (Σ o m / Σ o - m),   o = (1 - cos(pi clamp((r - radius) / edge, 0, 1))) / 2.
struct BeamMask {
  float radius;
  float edge;
  int sectors;
};

/// Like transform_images() for the Ewald sphere, but it masks each beam in real space, which drops
/// the other beam's displaced image of the particle. Of an image's two filters, the first makes a
/// beam from the unpadded transform and the second weighs the padded result.
void split_beams(const Transform& transform, const BeamMask& mask, const runtime::Team& team);

}  // namespace asterism::fourier
