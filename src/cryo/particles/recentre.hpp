#pragma once

#include <span>

namespace asterism::cryo {

/// Mirrors x about the origin, box / 2. In an even box, column 0 stays.
void mirror_image(std::span<float> pixels, int box);

/// Moves the content by (x, y) pixels, with cubic B-splines and wrapping round, as Xmipp does.
void shift_image(std::span<float> pixels, int box, double x, double y);

/// Subtracts the mean of the corners, and fades the image to 0 at the radius box / 2, as RELION
/// does with an image that it cuts from a tilt.
void fade_to_circle(std::span<float> pixels, int box);

}  // namespace asterism::cryo
