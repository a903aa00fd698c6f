#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "asterism/runtime.hpp"

namespace asterism {

struct FscOptions {
  /// Two cubic maps of one size, in MRC or Spider format.
  std::string first;
  std::string second;
  /// If set, a map of values from 0 to 1 that multiplies both.
  std::string mask;
  /// In Å; otherwise from the maps' headers, or 1.
  std::optional<double> pixel_size;
  /// If set, the curve is written as a STAR table and as an SVG plot.
  std::filesystem::path table;
  std::filesystem::path plot;
};

struct ASTERISM_API FscCurve {
  int box = 0;
  double pixel_size = 0;
  /// For each shell from 0 to box / 2.
  std::vector<double> shells;

  /// In Å: the last shell before the curve first falls below `threshold`. Nothing if shell 1 does.
  [[nodiscard]] std::optional<double> resolution(double threshold) const;
};

struct MapComparison {
  FscCurve fsc;
  /// Pearson's, over the voxels within box / 2 - 2 of the origin.
  double correlation = 0;
  /// The slope of the first map against the second, over the same voxels.
  double scale = 0;
};

/// Of the RunOptions, only `overwrite` and `strict` count.
ASTERISM_API MapComparison compare_maps(Runtime& runtime, const FscOptions& options,
                                        const RunOptions& run = {});

}  // namespace asterism
