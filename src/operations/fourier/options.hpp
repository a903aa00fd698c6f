#pragma once

#include <string>

#include "asterism/fourier.hpp"
#include "cryo/particles/options.hpp"

namespace asterism::fourier {

/// Refuses values out of range and combinations that make no sense, naming the flag. In what it
/// returns, the input has decided an automatic CTF.
FourierOptions resolve_options(FourierOptions options, const RunOptions& run, bool is_stream);

inline bool wants_halves(const FourierOptions& options) {
  return options.half_maps || !options.xmipp_half_map_root.empty();
}

inline bool has_wiener_filter(const FourierOptions& o) {
  return !o.fsc.empty() || !o.fsc_curve.empty();
}

/// Trilinear insertion pads no image, and Xmipp pads them as they are.
inline bool removes_background(const FourierOptions& options) {
  return !options.keep_background && !options.xmipp_compatible &&
         options.interpolation != Interpolation::trilinear;
}

cryo::DatasetOptions dataset_options(const FourierOptions& options);

}  // namespace asterism::fourier
