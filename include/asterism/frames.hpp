#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "asterism/option_table.hpp"

namespace asterism {

/// A photon's energy in keV times its wavelength in Å.
inline constexpr double kev_angstroms = 12.398419843320026;

/// The frames of a diffraction experiment. docs/guide/frames.md lists the formats and the rules.
struct FrameOptions {
  /// Files, "file.h5::/path", folders, patterns, or text files that list such names; or one array.
  std::vector<Input> inputs;
  /// The first frame and the one after the last; by default all.
  std::optional<std::array<int, 2>> range;
  /// An image that is not zero where a pixel is bad. The detector's and the file's masks also hold.
  Input mask;
  /// A value that marks a pixel as bad in its frame, and how far from it a value may be.
  std::optional<double> dummy;
  std::optional<double> delta_dummy;
  /// These are united with `mask`.
  std::vector<Input> more_masks{};
  /// The least and the greatest valid value, in place of those that the files state.
  std::optional<std::array<double, 2>> valid_range{};
  /// Of files that have an axis for channels: a name such as "threshold_1", or a number from 0.
  std::string channel{};
};

ASTERISM_API OptionTable options_of(FrameOptions& options);

}  // namespace asterism
