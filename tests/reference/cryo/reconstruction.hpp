#pragma once

#include "reference/cryo/kaiser_bessel.hpp"
#include "reference/cryo/scene.hpp"

namespace reference {

struct Method {
  enum class Kernel { blob, nearest, trilinear };
  enum class Ctf { off, least_squares, divide };

  Kernel kernel = Kernel::blob;
  Ctf ctf = Ctf::least_squares;
  KaiserBessel blob;
  double image_padding = 2;
  double volume_padding = 2;
  double max_frequency = 0.5;
  bool weights = false;
  bool xmipp = false;
  bool divides = true;
  double min_ctf = 0.01;
  bool phase_flipped = false;
  bool signs_only = false;
  bool intact_first_peak = false;
  /// If positive, the Ewald sphere without masks, for a particle of this diameter.
  double ewald_diameter = 0;
  /// Axes and their folds.
  std::vector<std::pair<Point, int>> symmetry;
  int helical_units = 1;
  double rise = 0;
  double twist = 0;
  bool keeps_background = false;
};

/// Slow and serial: scatters every sample of the whole plane into a whole cube, and transforms by
/// direct sums. The map takes its box and its pixel from the first group.
support::Cube reconstruct(const Scene& scene, const Method& method);

}  // namespace reference
