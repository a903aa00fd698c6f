#pragma once

#include "codelets/frames/validity.hpp"
#include "codelets/regrid/ewald.hpp"
#include "codelets/regrid/general.hpp"
#include "codelets/regrid/slab.hpp"
#include "io/core/pixel_type.hpp"

namespace asterism::regrid {

/// A pixel's values in the dark and the flat image.
struct alignas(8) DarkAndFlat {
  float dark;
  float flat;
};

/// What each sample of a pixel adds to the sums of its voxel.
struct PixelValue {
  double signal;
  double normalisation;
};

/// The arguments of scattering, which adds some rows of a batch of frames, as [frame][row][column],
/// to a slab. A PixelSampling or a GeneralSampling says which voxel each sample is in. It adds
/// there
///
///     raw - dark to the signal,   flat * monitor to the normalisation,   and 1 to the count.
struct Scattering {
  int width;
  int first_row;
  int rows;

  /// Where `first_row` of the first frame is, and the bytes from one frame to the next.
  const std::byte* pixels;
  std::size_t pitch;
  io::PixelType type;
  int frames;
  frames::Validity validity;

  /// As [row][column]. The mask is not zero where a pixel is left out, and the other may be null.
  const std::uint8_t* mask;
  const DarkAndFlat* darks_and_flats;
  /// One for each frame if the slab has a normalisation, and else null. 0 leaves a frame out.
  const double* monitors;

  LayerSlab slab;
  /// The slab's first batch replaces what it held.
  bool clears;

  /// For each frames::Rule: the pixels that it has left out. Slabs share rows, so each tallies
  /// only those from `first_tallied_row` up to `end_tallied_row`.
  double* left_out;
  int first_tallied_row;
  int end_tallied_row;

  [[nodiscard]] bool is_corrected() const {
    return darks_and_flats != nullptr || monitors != nullptr;
  }

  /// `pixel` counts from the detector's first. The signal is NaN if the frame is left out.
  [[nodiscard]] ASTERISM_SHARED PixelValue correct(double raw, std::size_t pixel, int frame) const {
    const DarkAndFlat own = darks_and_flats != nullptr ? darks_and_flats[pixel] : DarkAndFlat{0, 1};
    const double monitor = monitors != nullptr ? monitors[frame] : 1;
    return {monitor > 0 ? raw - own.dark : double{NAN}, own.flat * monitor};
  }
};

/// `table`, if not null, has the points of every pixel from `first_row` on, as [row][column][j][i].
void scatter(const Scattering& scattering, const PixelSampling& sampling, const SpherePoint* table,
             const runtime::Team& team);
void scatter(const Scattering& scattering, const PixelSampling& sampling,
             runtime::CudaWorker& worker);

/// These two need a slab of fewer than 2^31 voxels.
void scatter(const Scattering& scattering, const GeneralSampling& sampling,
             const runtime::Team& team);
void scatter(const Scattering& scattering, const GeneralSampling& sampling,
             runtime::CudaWorker& worker);

/// The points of one row of pixels, as [column][j][i].
void tabulate_row(const PixelSampling& sampling, int row, SpherePoint* points);

}  // namespace asterism::regrid
