#pragma once

#include <vector>

#include "operations/fourier/insertion/fourier_volume.hpp"
#include "operations/fourier/inversion/weight_normaliser.hpp"

namespace asterism::fourier {

/// Some rows of y of a map, as [z][y][x], at the scale of an unnormalised transform.
struct MapRows {
  int first_y;
  int height;
  runtime::Data<float> values;
};

/// Adds up the sums, divides their data by their weights, and transforms the result.
std::vector<MapRows> invert_sums(const FourierVolume& volume, const std::vector<const Sums*>& parts,
                                 const WeightNormaliser& normaliser);

}  // namespace asterism::fourier
