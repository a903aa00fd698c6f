#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "asterism/input.hpp"
#include "asterism/option_table.hpp"

// What the cryo-EM operations know of particles.
namespace asterism {

enum class CtfMode {
  off,
  /// Sums C F and C^2.
  least_squares,
  /// Divides each image by its CTF, as Xmipp does.
  divide,
  /// Least squares if the input has a CTF, and otherwise off.
  automatic
};

/// A program whose defaults take the place of Asterism's. docs/guide/fourier.md lists them.
enum class Peer { none, relion, xmipp };

/// What a row of metadata says of an image, in RELION's conventions.
struct Particle {
  /// In degrees.
  double rot = 0;
  double tilt = 0;
  double psi = 0;
  /// In pixels, as rlnOriginX and rlnOriginY.
  double shift_x = 0;
  double shift_y = 0;
  /// In Å.
  double defocus_u = 0;
  double defocus_v = 0;
  /// In degrees.
  double defocus_angle = 0;
  double phase_shift = 0;
  /// Holds whatever `use_weights` says of files. 0 leaves the image out.
  double weight = 1;
  /// 1 or 2, for half maps.
  int half = 0;
  /// An index into `optics_groups`, if there are any.
  int optics_group = 0;
  /// As rlnCtfBfactor, in Å², and rlnCtfScalefactor.
  double b_factor = 0;
  double scale = 1;
  /// For `class_number` and `each_class`.
  int class_number = 0;
};

/// What a group of images shares, in RELION's conventions.
struct Optics {
  double kilovolts = 0;
  double cs_millimetres = 0;
  double amplitude_contrast = 0;
  /// In Å; by default `image_pixel_size`.
  std::optional<double> pixel_size{};
  /// As rlnBeamTiltX and rlnBeamTiltY, in milliradians.
  std::optional<std::array<double, 2>> beam_tilt{};
  /// As rlnOddZernike and rlnEvenZernike.
  std::array<double, 6> odd_zernike{};
  std::array<double, 9> even_zernike{};
  /// As rlnMagMat00, rlnMagMat01, rlnMagMat10 and rlnMagMat11.
  std::array<double, 4> magnification{1, 0, 0, 1};
};

/// Some rows of a table of particles. A row must meet all that is set.
struct RowSelection {
  /// Their numbers, counted from 1, as a text file or an array.
  Input rows;
  /// Each is "COLUMN=VALUE". Of several values for one column, a row needs any one.
  std::vector<std::string> values;
};

ASTERISM_API OptionTable options_of(RowSelection& options);

}  // namespace asterism
