#include "operations/fourier/geometry.hpp"

#include <algorithm>
#include <cmath>

#include "base/fail.hpp"
#include "codelets/fourier/insertion/insert.hpp"
#include "io/core/text.hpp"

namespace asterism::fourier {

int padded_size(int box, double padding) {
  const double size = std::round(box * padding);
  if (size > largest_padded_box) {
    fail_input("a box of {} with padding {} makes {}; the most is {}", box, padding, size,
               largest_padded_box);
  }
  return static_cast<int>(size);
}

MapGeometry::MapGeometry(const FourierOptions& options, int map_box, double map_pixel_size)
    : interpolation(options.interpolation),
      blob{options.blob_radius, options.blob_order, options.blob_alpha},
      box(map_box),
      padded_box(padded_size(box, options.volume_padding)),
      pixel_size(map_pixel_size),
      cutoff(options.max_frequency * padded_box),
      reach(blob.radius) {
  if (options.max_resolution) {
    cutoff =
        std::min(cutoff, padding() * std::ceil(box * pixel_size / *options.max_resolution - 1e-9));
  }
  if (interpolation == Interpolation::trilinear) reach = trilinear_reach;
  // One voxel holds both the nearest voxel and the nearest sample of a padded image.
  if (interpolation == Interpolation::nearest) reach = 1;
  radius =
      cutoff + (interpolation == Interpolation::trilinear ? reach : std::max(reach, blob.radius));
  kept_radius = options.xmipp_compatible ? radius : cutoff;
  // Only a superposition reads the sums beyond the kept radius.
  if (interpolation != Interpolation::nearest && options.helical_units == 1 &&
      io::lower_case(options.symmetry) == "c1") {
    radius = kept_radius + 0.01;
  }
}

}  // namespace asterism::fourier
