#pragma once

#include <optional>
#include <string>
#include <vector>

#include "asterism/input.hpp"
#include "asterism/runtime.hpp"

namespace asterism {

/// How a mask follows from a map. What is not set is chosen to suit the map.
struct MaskRecipe {
  /// In Å. The map is filtered to this resolution first; 0 leaves it as it is.
  std::optional<double> low_pass;
  /// The mask starts from the voxels of at least this density.
  std::optional<double> threshold;
  /// In voxels: how far it then grows, or shrinks if this is negative, and its cosine edge.
  std::optional<double> extension;
  std::optional<double> soft_edge;
};

/// docs/guide/postprocess.md explains each of these under its flag.
struct MaskOptions {
  /// A cubic map, in MRC or Spider format, or as an array of [z][y][x].
  Input input;
  /// .mrc or .vol. If empty, the result has the mask.
  std::string output;
  MaskRecipe recipe;
  /// In Å; otherwise from the map's header.
  std::optional<double> pixel_size;

  /// At most one of these: a second map, whose voxels above the threshold combine with the input's.
  Input and_map;
  Input or_map;
  Input and_not_map;
  Input or_not_map;
  /// As in FscOptions.
  bool ignore_origin = false;

  /// Keeps only this share of the box along z, with the soft edge beyond it.
  bool helix = false;
  double helix_share = 0.3;
  bool invert = false;

  /// In place of an input: a spherical shell in a box of this size. Its lengths are in voxels, and
  /// its centre counts from the middle of the box.
  std::optional<int> box;
  double inner_radius = 0;
  std::optional<double> outer_radius;
  double centre_x = 0;
  double centre_y = 0;
  double centre_z = 0;

  /// If set, the mask goes there, and not into the result.
  Destination into{};
};

ASTERISM_API OptionTable options_of(MaskOptions& options);

struct MaskResult {
  int box = 0;
  /// In Å; 0 if it is not known.
  double pixel_size = 0;
  /// As it was given or chosen.
  MaskRecipe recipe;
  /// The share of the box in which the mask is above a half.
  double share = 0;
  /// As [z][y][x], if no output was named.
  std::vector<float> values;
};

/// Of the RunOptions, `log`, `cancel`, `overwrite`, `strict` and `preview` count.
ASTERISM_API MaskResult make_mask(Runtime& runtime, const MaskOptions& options,
                                  const RunOptions& run = {});

}  // namespace asterism
