#pragma once

#include "base/files/output_plan.hpp"
#include "operations/integrate/problem.hpp"

namespace asterism::integrate {

/// With `sum`: the frames that make each curve, counted from the first that was asked for. That is
/// all of them, or those of each input if the curves are named after their inputs.
std::vector<Span> group_frames(const IntegrateOptions& options, const frames::Source& source);

/// The files that `output` names. Refuses a format that cannot hold the result.
OutputPlan plan_outputs(runtime::Run& run, const Problem& problem);

}  // namespace asterism::integrate
