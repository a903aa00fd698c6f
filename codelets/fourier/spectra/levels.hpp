#pragma once

namespace asterism::fourier {

/// The grey levels of an image. A pixel that is not finite, or whose square is not, makes the
/// deviation so too.
struct Levels {
  /// The mean of the corners: the pixels more than box / 2, rounded down, from the origin.
  float background;
  /// The standard deviation of all pixels; exactly 0 if they are equal.
  float deviation;
};

/// Of a square image, in one pass.
Levels measure_levels(const float* pixels, int box);

}  // namespace asterism::fourier
