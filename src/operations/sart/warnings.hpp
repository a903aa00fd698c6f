#pragma once

#include "operations/sart/problem.hpp"
#include "operations/sart/sweeps/residuals.hpp"

namespace asterism::sart {

/// Of what the views show that no image on this grid can explain.
void warn_of_outline(const Problem& problem, const RunOptions& run);

/// Of a tolerance that was not reached, and of a residual that stays far above the noise.
void warn_of_residuals(const Problem& problem, const Residuals& residuals, const RunOptions& run);

}  // namespace asterism::sart
