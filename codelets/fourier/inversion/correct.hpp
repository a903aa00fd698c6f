#pragma once

#include "io/core/strided_images.hpp"

namespace asterism::fourier {

/// The correction of a map m by tables over r², the squared distance in voxels from voxel box / 2:
///
///     m' = gain[r²] (m + outside[r²] (b - m)),   b = Σ outside[r²] m / Σ outside[r²].
struct RadialCorrection {
  const float* gain;
  /// Null if it is 0 everywhere.
  const float* outside;
  std::size_t size;

  [[nodiscard]] ASTERISM_SHARED float apply(float value, std::size_t r2, float background) const {
    return gain[r2] * (value + (outside != nullptr ? outside[r2] : 0) * (background - value));
  }
};

/// In place, on a cube of floats in the memory of a GPU. The tables are on the host.
void correct_on_gpu(const io::StridedImages& map, const RadialCorrection& correction);

}  // namespace asterism::fourier
