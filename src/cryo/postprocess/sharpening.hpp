#pragma once

#include "asterism/postprocess.hpp"
#include "io/images/map.hpp"
#include "io/particles/mtf.hpp"
#include "runtime/run/engine.hpp"

namespace asterism::cryo {

/// The logarithm of a map's mean amplitude in each shell, after each step of the sharpening. A step
/// that was left out has no values, and an empty shell has minus infinity.
struct GuinierPlot {
  /// In 1/Å².
  std::vector<double> squared_frequency;
  std::vector<double> original;
  std::vector<double> mtf_corrected;
  std::vector<double> weighted;
  std::vector<double> sharpened;
};

/// Divides the map by the MTF, weighs it by the result's FSC and sharpens it, in place, by the
/// method of Rosenthal and Henderson (2003). Gives the result its B-factor and its fit.
GuinierPlot sharpen(const runtime::Engine& engine, const RunOptions& run,
                    const PostprocessOptions& options, const std::optional<io::Mtf>& mtf,
                    const io::Map& map, PostprocessResult& result);

}  // namespace asterism::cryo
