#pragma once

#include "asterism/fourier.hpp"
#include "codelets/fourier/insertion/blob.hpp"

namespace asterism::fourier {

/// The map and its Fourier volume. Radii are in voxels of the padded volume.
struct MapGeometry {
  MapGeometry(const FourierOptions& options, int map_box, double map_pixel_size);

  Interpolation interpolation;
  Blob blob;
  int box;
  int padded_box;
  double pixel_size;
  /// Samples further from the origin are left out.
  double cutoff;
  /// How far from a sample insertion adds to voxels.
  double reach;
  /// Sums are stored out to here.
  double radius;
  /// Voxels further out are zero in the inverse transform.
  double kept_radius;

  [[nodiscard]] double padding() const { return static_cast<double>(padded_box) / box; }
};

/// Refuses sizes beyond what the kernels can index.
int padded_size(int box, double padding);

}  // namespace asterism::fourier
