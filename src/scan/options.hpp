#pragma once

#include "asterism/scan.hpp"
#include "base/options.hpp"

namespace asterism::scan {

/// The rows of an operation's table for the axis, and for the output.
template <class Options>
OptionTable axis_options_of(Options& o) {
  return {{"centre_y", "--center", &o.centre_y, "", {.range = {{-1e6, 1e6}}}},
          {"roll_angle",
           "--roll-angle",
           &o.roll_angle,
           "Of the axis about the beam; auto measures it",
           {.unit = "degrees", .range = {{-180, 180}}, .form = "DEGREES|auto"}},
          {"find_roll", "", &o.find_roll, "Measure the roll"},
          {"half_acquisition",
           "--half-acquisition",
           &o.half_acquisition,
           "A whole turn with the axis near an edge",
           {.otherwise = "if the file or the views show it"}},
          {"detects_half_acquisition",
           "--no-half-acquisition",
           &o.detects_half_acquisition,
           "Never take the scan for one",
           {.is_negated = true}}};
}

template <class Options>
OptionTable output_options_of(Options& o) {
  return group("Slices", {{"output", "-o,--output", &o.output,
                           ".tif, .h5, .mrc, or slice-%05d.tif for a file each"}}) +
         nested("format", options_of(o.format));
}

/// These two refuse what is wrong whatever the scan, beyond the ranges.
void check_options(const ScanOptions& options);
void check_options(const SliceFormat& format, const std::string& output);

/// What the pixels hold. Sinograms that have nothing to divide by hold line integrals.
Signal signal_of(const ScanOptions& options);

}  // namespace asterism::scan
