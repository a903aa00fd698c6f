#pragma once

#include "asterism/integrate.hpp"
#include "io/beamline/poni.hpp"

namespace asterism::integrate {

/// Refuses values out of range, and flags that would have no effect.
void check_options(const IntegrateOptions& options);

/// The PONI file, with what the options override.
Poni resolve_poni(const IntegrateOptions& options, const RunOptions& run);

Splitting splitting_of(const IntegrateOptions& options);
ErrorModel error_model_of(const IntegrateOptions& options);
/// 0 without sigma clipping.
int clip_rounds_of(const IntegrateOptions& options);

/// What frames with these monitors are divided by; 0 where a monitor is not above zero.
std::vector<double> factors_from(std::vector<double> monitors, const IntegrateOptions& options);

std::string_view name_of(Splitting splitting);
std::string_view name_of(ErrorModel model);

}  // namespace asterism::integrate
