#pragma once

#include "base/files/output_plan.hpp"
#include "operations/integrate/problem.hpp"

namespace asterism::integrate {

/// With `sum`: the frames that make each curve, counted from the first that was asked for. That is
/// all of them, or those of each input if the curves are named after their inputs.
std::vector<Span> group_frames(const IntegrateOptions& options, const frames::Source& source);

/// Whether jobs that differ only in their frames may fill this pattern together.
bool is_numbered_series(const std::string& output);

/// The files that `-o` names. Refuses a format that cannot hold the result.
OutputPlan plan_outputs(const Problem& problem, const std::string& series_key);

}  // namespace asterism::integrate
