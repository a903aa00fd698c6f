#pragma once

#include "codelets/frames/validity.hpp"
#include "codelets/integrate/sums.hpp"
#include "codelets/integrate/tile.hpp"
#include "io/core/pixel_type.hpp"

namespace asterism::runtime {
class CudaWorker;
class Team;
}  // namespace asterism::runtime

namespace asterism::integrate {

struct Layout;

/// One pass over a batch of frames, which replaces their sums. The tallies follow those. `pixels`
/// is as [frame][row][column], in counts. Each valid pixel adds to every Field of its bins, with
///
///     s = raw - dark,   v = max(raw, least_variance),   n = PixelTerms::normalisation.
///
/// If there are `variances`, v is taken from those, and a pixel without a usable one is not valid.
/// A bin's mean is I = Σ c s / Σ c n. From round 1 on, only pixels with s / n in `bounds` count.
struct Binning {
  const std::byte* pixels;
  io::PixelType type;
  std::size_t frames;
  /// In bytes, from one frame to the next.
  std::size_t pitch;
  Tiling tiling;
  frames::Validity validity;
  double least_variance;

  SumsView<double> sums;
  Clipping clipping;
  /// As [frame][bin], from round 1 on.
  Bounds* bounds;

  /// Null, or like the pixels. Their pitch counts floats, and is 0 if one image serves all frames.
  const float* variances;
  std::size_t variance_pitch;
};

ASTERISM_SHARED bool is_usable_variance(float variance) {
  return (variance >= 0) & (variance <= FLT_MAX);
}

/// Kernels work on this many frames at once.
inline constexpr std::size_t frame_group = 8;

void bin(const Binning& binning, const WeightTable& table, const runtime::Team& team);
void bin(const Binning& binning, const Layout& layout, const runtime::Team& team);
void bin(const Binning& binning, const WeightTable& table, runtime::CudaWorker& worker);

}  // namespace asterism::integrate
