#pragma once

#include <vector>

#include "fourier/division.hpp"
#include "fourier/fourier_volume.hpp"

namespace asterism::fourier {

/// Some rows of y of a map, as [z][y][x], at the scale of an unnormalised transform.
struct Band {
  int first_y;
  int height;
  runtime::Data<float> values;
};

/// Adds up the sums, divides their data by their weights, and transforms the result.
std::vector<Band> invert_sums(const FourierVolume& volume, const std::vector<const Sums*>& parts,
                              const Division& division);

}  // namespace asterism::fourier
