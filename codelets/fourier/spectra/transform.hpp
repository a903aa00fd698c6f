#pragma once

#include "codelets/ctf/filter.hpp"
#include "codelets/fourier/view.hpp"
#include "fft/line_fft.hpp"

namespace asterism::runtime {
class CudaWorker;
class Team;
}  // namespace asterism::runtime

namespace asterism::fourier {

using ctf::Filter;
using ctf::Formula;
using fft::Complex;
using fft::wrapped;

template <Formula formula>
ASTERISM_SHARED Sample filtered(const Filter& filter, float u, float v, float re, float im) {
  const ctf::Correction correction = ctf::correction_at<formula>(filter, u, v);
  const float cosine = correction.factor * cosine_of_turns(correction.turns);
  const float sine = correction.factor * sine_of_turns(correction.turns);
  return {re * cosine - im * sine, re * sine + im * cosine, correction.weight, 0};
}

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

void transform_images(const Transform& transform, const runtime::Team& team);
void transform_images(const Transform& transform, runtime::CudaWorker& worker);

}  // namespace asterism::fourier
