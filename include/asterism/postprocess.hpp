#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "asterism/fsc.hpp"
#include "asterism/mask.hpp"

namespace asterism {

/// docs/guide/postprocess.md explains each of these under its flag.
struct PostprocessOptions {
  /// The unfiltered half maps, as for compare_maps. By default the second is the file whose name
  /// has "half2" where the first has "half1".
  Input first;
  Input second;
  /// The root of the outputs' names. If empty, the result has the maps.
  std::string output;
  /// In Å; otherwise from the maps' headers.
  std::optional<double> pixel_size;

  /// A map of values from 0 to 1. Without one, `automatic_mask` makes one by the recipe.
  Input mask;
  bool automatic_mask = true;
  MaskRecipe recipe;
  /// As in FscOptions.
  bool force_mask = false;
  bool ignore_origin = false;
  /// Phases are made random from the shell at which the unmasked FSC falls below this.
  double randomise_below = 0.8;

  /// A STAR table of the detector's MTF, and the detector's pixel size in Å if not the map's.
  std::filesystem::path mtf;
  std::optional<double> mtf_pixel_size;
  bool fsc_weighting = true;
  /// In Å², and negative to sharpen. If not set, it is fitted between these two resolutions.
  std::optional<double> b_factor;
  double fit_from = 10;
  std::optional<double> fit_to;
  /// In Å. 0 does not filter, and a negative value filters to the map's resolution.
  double low_pass = 0;
  int low_pass_edge = 2;

  /// If set, the sharpened map, its masked copy and the mask go there, and not into the result.
  Destination into{};
  Destination masked_into{};
  Destination mask_into{};
};

ASTERISM_API OptionTable options_of(PostprocessOptions& options);

/// The straight line through a Guinier plot, which is the logarithm of the mean amplitude against
/// the squared frequency.
struct GuinierFit {
  double slope = 0;
  double intercept = 0;
  double correlation = 0;
};

struct PostprocessResult {
  /// Corrected for the mask, if there is one.
  FscCurve fsc;
  /// In Å², as it was given or fitted.
  double b_factor = 0;
  std::optional<GuinierFit> fit;
  /// As [z][y][x], if no output was named. The last two need a mask.
  std::vector<float> values;
  std::vector<float> masked;
  std::vector<float> mask;
};

/// Of the RunOptions, `log`, `cancel`, `overwrite`, `strict` and `preview` count.
ASTERISM_API PostprocessResult postprocess_map(Runtime& runtime, const PostprocessOptions& options,
                                               const RunOptions& run = {});

}  // namespace asterism
