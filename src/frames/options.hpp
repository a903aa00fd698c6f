#pragma once

#include "asterism/frames.hpp"
#include "base/options.hpp"

namespace asterism::frames {

/// The rows of an operation's table that override its calibration.
template <class Options>
void add_calibration_options(TableBuilder& table, Options& o) {
  table.add("orientation", "--orientation", &o.orientation,
            "Of the detector; a file from Dioptas that has none needs 2",
            {.range = {{1, 4}}, .otherwise = "the PONI file's, or 3"});
  table.add("wavelength", "-w,--wavelength", &o.wavelength, "The wavelength",
            {.unit = "Å", .range = {{1e-3, 1e4}}, .otherwise = "the PONI file's"});
}

}  // namespace asterism::frames
