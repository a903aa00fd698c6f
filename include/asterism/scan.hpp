#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "asterism/option_table.hpp"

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

enum class AngleUnit { degrees, radians };

/// Views by their numbers in the input, from 0. `to` is not included.
struct ViewRange {
  int from = 0;
  int to = 0;
  int step = 1;
};

/// A rotation scan and its pre-processing. docs/guide/scans.md explains each under its flag.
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
  /// Each page is the sinogram of one row. Without flats or an air region, `counts` then stands
  /// for line integrals.
  bool sinograms = false;

  /// If set, rings are removed with a median of this many columns; -1 chooses them from the width.
  std::optional<int> ring_window;
  /// If set, Paganin's filter is applied.
  std::optional<double> delta_beta;
  /// In keV and metres. With a pixel size, results are per metre and not per pixel.
  std::optional<double> energy;
  std::optional<double> distance;
  std::optional<double> pixel_size;

  /// Flats that were taken after the views; `flats` are then those from before.
  Input flats_after;
  /// Of `angles`, of `overall_angle` or of the input's own angles.
  std::optional<AngleUnit> angle_unit;
  /// If there are any, only these views are used.
  std::vector<ViewRange> views;
  /// If set, a pixel that exceeds the median around it by this fraction is replaced by that median.
  std::optional<double> zinger_threshold;
  /// The first column that never sees the sample, and the one after the last.
  std::optional<std::array<int, 2>> air_region;
  /// Takes the level at the detector's edge for that of air.
  bool subtracts_background = false;
  /// Averages squares of this many pixels a side. All other options stay in detector pixels.
  int bin = 1;
};

ASTERISM_API OptionTable options_of(ScanOptions& options);

enum class OutputType { float32, uint16, uint8 };

/// What is done to finished slices.
struct SliceFormat {
  /// If set, voxels are 0 beyond this fraction of the radius of the field of view.
  std::optional<double> circular_mask;
  /// Integers need a named output.
  OutputType type = OutputType::float32;
  /// The values that become 0 and the largest integer. By default the slices' own least and most.
  std::optional<std::array<double, 2>> window;
};

ASTERISM_API OptionTable options_of(SliceFormat& options);

}  // namespace asterism
