#pragma once

#include "codelets/fourier/spectra/filter.hpp"
#include "codelets/fourier/view.hpp"

namespace asterism::runtime {
class CudaWorker;
class Team;
}  // namespace asterism::runtime

namespace asterism::fourier {

/// The arguments of the transform, which pads a batch of images about their origin, pixel box / 2,
/// transforms them and applies each Filter to the result. With (x, y) in pixels from the origin:
///
///     F(u, v) = Σ (image(x, y) - background) exp(-2 pi i (u x + v y) / padded_box)
///
/// `images` is as [image][y][x], `filters` as [image][spectrum] and `spectra` as
/// [image][spectrum][u][v].
struct Transform {
  const float* images;
  int count;
  int box;
  int padded_box;
  /// Each image gives this many spectra, each through its own filter.
  int spectra_per_image;
  const Filter* filters;
  Formula formula;
  SpectrumLayout layout;
  Sample* spectra;

  /// The highest frequency, along either axis, that is kept.
  [[nodiscard]] ASTERISM_SHARED int highest() const {
    return lesser(padded_box / 2, layout.extent);
  }
};

/// Where index i, which may be negative, lies in a periodic line.
ASTERISM_SHARED int wrapped(int i, int length) { return i < 0 ? i + length : i; }

void transform_images(const Transform& transform, const runtime::Team& team);
void transform_images(const Transform& transform, runtime::CudaWorker& worker);

}  // namespace asterism::fourier
