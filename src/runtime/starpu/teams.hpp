#pragma once

#include <vector>

#include "runtime/machine/environment.hpp"

namespace asterism::runtime {

/// The team sizes worth offering to the scheduler, largest first; single workers are not listed.
/// They are few, because each must be calibrated.
std::vector<int> choose_team_sizes(int cpu_workers, const Environment& environment);

/// Divides StarPU's CPU workers into as many teams of each size as fit.
void form_teams(const std::vector<int>& sizes);

/// The sizes that StarPU can run a task at, ascending.
std::vector<int> existing_team_sizes();

}  // namespace asterism::runtime
