#pragma once

#include "base/files/output_plan.hpp"
#include "operations/integrate/problem.hpp"

// The names of the curves' files, and what their headers say.
namespace asterism::integrate {

/// With `sum`: the frames that make each curve, counted from the first that was asked for. That is
/// all of them, or those of each input if the curves are named after their inputs.
std::vector<Span> group_frames(const IntegrateOptions& options, const frames::Source& source);

/// The files that `output` names. Refuses a format that cannot hold the result.
OutputPlan plan_outputs(runtime::Run& run, const Problem& problem);

/// Whether to say which frames a run takes.
enum class Extent { these_frames, any_frames };

/// The settings of a run as JSON, under the keys of pyFAI's where it has one.
std::string format_settings(const Problem& problem, Extent extent = Extent::these_frames);

/// The frame or frames that a curve is of, and their input.
std::string describe_source(const Problem& problem, std::size_t curve);

/// One line for the log.
std::string describe_method(const Problem& problem);

}  // namespace asterism::integrate
