#pragma once

#include <vector>

#include "support/errors.hpp"

namespace support {

/// Pearson's correlation, and the slope of a against b, within box / 2 - 2 of the origin.
double correlation(const Cube& a, const Cube& b);
double scale(const Cube& a, const Cube& b);

/// By shell from 0 to box / 2, without a mask.
std::vector<double> shell_correlations(const Cube& a, const Cube& b);

/// The lowest FSC up to 0.8 of Nyquist, of the maps less their means and softly masked.
double lowest_fsc(const Cube& a, const Cube& b);

}  // namespace support
