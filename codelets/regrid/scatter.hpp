#pragma once

#include "codelets/frames/validity.hpp"
#include "codelets/regrid/ewald.hpp"
#include "codelets/regrid/slab.hpp"
#include "io/core/pixel_type.hpp"

namespace asterism::regrid {

/// The samples of the detector's pixels.
struct PixelSampling {
  int width;
  /// Along each side of a pixel, and for each frame.
  int per_side;
  int turns;
  /// The detector's distance in pixels.
  float focus;
  float scale;
  /// In radians, between two turns of a frame.
  float turn_step;
  /// Each has `per_side` for each column or row of pixels.
  const float* columns;
  const SampleRow* rows;
  /// As [row][column]: not zero where a pixel is left out.
  const std::uint8_t* mask;

  [[nodiscard]] ASTERISM_SHARED SpherePoint point(int column, int i, int row, int j) const {
    return point_on_sphere(columns[column * per_side + i], rows[row * per_side + j], focus);
  }
};

/// The arguments of scattering, which adds some rows of a batch of frames, as [frame][row][column],
/// to a slab. A sample (X, Y) pixels from the beam, with the focus F and the angle A, adds its
/// pixel's value to the signal of voxel floor(Q + 0.5) + side / 2, and 1 to its count:
///
///     e = F (X, Y, F) / sqrt(X² + Y² + F²) - (0, 0, F)
///     Q = (e.x cos A + e.z sin A,  e.y,  e.z cos A - e.x sin A) / scale
struct Scattering {
  PixelSampling sampling;
  int first_row;
  int rows;

  /// Where `first_row` of the first frame is, and the bytes from one frame to the next.
  const std::byte* pixels;
  std::size_t pitch;
  io::PixelType type;
  int frames;
  frames::Validity validity;
  /// As [frame][turn].
  const ScaledTurn* turns;

  LayerSlab slab;
  /// The slab's first batch replaces what it held.
  bool clears;

  /// For each frames::Rule: the pixels that it has left out. Slabs share rows, so each tallies
  /// only those from `first_tallied_row` up to `end_tallied_row`.
  double* left_out;
  int first_tallied_row;
  int end_tallied_row;
};

/// `table`, if not null, has the points of every pixel from `first_row` on, as [row][column][j][i].
void scatter(const Scattering& scattering, const SpherePoint* table, const runtime::Team& team);
void scatter(const Scattering& scattering, runtime::CudaWorker& worker);

/// The points of one row of pixels, as [column][j][i].
void tabulate_row(const PixelSampling& sampling, int row, SpherePoint* points);

}  // namespace asterism::regrid
