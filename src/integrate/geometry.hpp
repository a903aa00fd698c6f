#pragma once

#include "codelets/integrate/tile.hpp"
#include "frames/detector.hpp"
#include "integrate/units.hpp"

namespace asterism::integrate {

/// With the solid angle corrected, and the polarisation not. Refuses q or d without a wavelength.
Geometry make_geometry(const io::Poni& poni, const frames::Detector& detector, const Tiling& frame,
                       const Unit& unit);

}  // namespace asterism::integrate
