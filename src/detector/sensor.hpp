#pragma once

#include "io/beamline/poni.hpp"

namespace asterism::detector {

/// Per metre, of the sensor that a PONI file with parallax names. Refuses what is not tabulated.
double attenuation_of(const Poni& poni);

}  // namespace asterism::detector
