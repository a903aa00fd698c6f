#pragma once

#include <cstddef>

#include "detector/radial_geometry.hpp"

// The rays from the sample to a run of pixels. Results have one double for each pixel.
namespace asterism::detector {

/// Results are written in whole vectors of up to this many.
inline constexpr std::size_t widest_vector = 8;

/// With a point at (x, y, z) in the laboratory, tan 2θ = sqrt(x² + y²) / z and tan chi = y / x.
/// `chi` is in degrees, and may be null. The run may have any length.
void locate(const RadialGeometry& geometry, const PixelRun& run, double* radial, double* chi);

/// The points' x, y and z in the laboratory, in metres from the sample and corrected for parallax.
void find_rays(const RadialGeometry& geometry, const PixelRun& run, std::array<double*, 3> axes);

/// The solid angle times the polarisation factor, as far as they are corrected. For a pixel at r
/// with the normal n, they are pyFAI's area (r . n)³ / |r|³ and
/// (1 + (z² - polarization (x² - y²)) / |r|²) / 2.
void find_responses(const RadialGeometry& geometry, const PixelRun& run, double* responses);

}  // namespace asterism::detector
