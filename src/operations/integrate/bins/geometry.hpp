#pragma once

#include "codelets/integrate/tile.hpp"
#include "detector/detector.hpp"
#include "operations/integrate/bins/units.hpp"

namespace asterism::integrate {

/// With the solid angle corrected, and the polarisation not. Refuses q or d without a wavelength.
RadialGeometry make_geometry(const Poni& poni, const frames::Detector& detector,
                             const Tiling& frame, const Unit& unit);

}  // namespace asterism::integrate
