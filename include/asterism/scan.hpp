#pragma once

#include <optional>
#include <string>

#include "asterism/input.hpp"

namespace asterism {

/// What the pixels of a scan hold.
enum class Signal {
  /// Needs flats.
  counts,
  /// Flat and dark have been applied.
  transmission,
  /// The logarithm has been taken too.
  line_integrals
};

/// A rotation scan and its pre-processing. docs/backproject.md explains each under its flag.
struct ScanOptions {
  /// A DXchange, NXtomo, TIFF or MRC file, "file.h5::/path", a folder or a pattern.
  Input input;
  /// If set, these take the place of what the input holds.
  Input flats;
  Input darks;
  Input angles;
  std::string image_keys;
  /// In degrees, for evenly spaced views; the end is not included.
  std::optional<double> overall_angle;

  Signal signal = Signal::counts;
  /// Each page is the sinogram of one row, in line integrals.
  bool sinograms = false;

  /// If set, rings are removed with a median of this many columns.
  std::optional<int> ring_window;
  /// If set, Paganin's filter is applied.
  std::optional<double> delta_beta;
  /// In keV and metres. With a pixel size, results are per metre and not per pixel.
  std::optional<double> energy;
  std::optional<double> distance;
  std::optional<double> pixel_size;
};

}  // namespace asterism
