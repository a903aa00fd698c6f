#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "asterism/input.hpp"
#include "asterism/runtime.hpp"

namespace asterism {

struct FscOptions {
  /// Two cubic maps of one size, in MRC or Spider format, or as arrays of [z][y][x].
  Input first;
  Input second;
  /// If set, a map of values from 0 to 1 that multiplies both.
  Input mask;
  /// In Å; otherwise from the maps' headers, where those give another size than 1.
  std::optional<double> pixel_size;
  /// If set, the curve is written as a STAR table and as an SVG plot.
  std::filesystem::path table;
  std::filesystem::path plot;
  /// Keeps the masked curve even where the unmasked one reaches further.
  bool force_mask = false;
  /// Takes a mask voxel by voxel, even if its header puts it elsewhere than the maps.
  bool ignore_origin = false;
};

ASTERISM_API OptionTable options_of(FscOptions& options);

/// The curves from which the FSC within a mask is corrected, by shell.
struct MaskedFsc {
  std::vector<double> unmasked;
  std::vector<double> masked;
  /// Of the masked maps with random phases at high resolution: what the mask alone adds.
  std::vector<double> randomised;
  std::vector<double> corrected;
};

struct ASTERISM_API FscCurve {
  int box = 0;
  /// In Å; 0 if it is not known.
  double pixel_size = 0;
  /// For each shell from 0 to box / 2.
  std::vector<double> shells;
  /// With a mask, `shells` is the corrected curve, or the unmasked one if that reaches further.
  std::optional<MaskedFsc> with_mask;
  /// If set, the maps have no data beyond this shell, and the curve is 0 there.
  std::optional<std::size_t> last_measured_shell;

  /// The last shell before the curve first falls below `threshold`.
  [[nodiscard]] std::size_t last_shell_above(double threshold) const;
  /// That shell in Å, or in pixels if `pixel_size` is 0. Nothing if it is shell 0.
  [[nodiscard]] std::optional<double> resolution(double threshold) const;
  /// Then resolution() is only the limit of what the maps can show.
  [[nodiscard]] bool never_falls_below(double threshold) const;
};

/// Such as "3.41 Å" or "2.60 pixels", or the reason why there is no resolution.
ASTERISM_API std::string describe_resolution(std::optional<double> resolution, bool is_limit,
                                             double pixel_size);

struct MapComparison {
  FscCurve fsc;
  /// Pearson's, over the voxels within box / 2 - 2 of the origin.
  double correlation = 0;
  /// The slope of the first map against the second, over the same voxels.
  double scale = 0;
};

/// Of the RunOptions, only `log`, `cancel`, `overwrite` and `strict` count.
ASTERISM_API MapComparison compare_maps(Runtime& runtime, const FscOptions& options,
                                        const RunOptions& run = {});

}  // namespace asterism
