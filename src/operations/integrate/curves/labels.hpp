#pragma once

#include "base/files/output_plan.hpp"
#include "operations/integrate/problem.hpp"

// The names of the curves' files, and what their headers say.
namespace asterism::integrate {

/// With `sum`, all frames make one curve, or those of each input do if the curves are named after
/// their inputs.
CurveGroups group_frames(const Problem& problem);

/// Refuses a format that cannot hold this many results.
void check_output_name(const IntegrateOptions& options, int curves);

/// The files that `output` names.
OutputPlan plan_outputs(runtime::Run& run, const Problem& problem);
/// Replaces the problem's by those of the frames that have just arrived, and checks them.
void plan_more_outputs(Problem& problem, bool overwrite);

/// The input that a frame of the problem comes from, and its number there.
std::pair<const io::Origin*, int> origin_of(const Problem& problem, int frame);

/// Whether to say which frames a run takes.
enum class Extent { these_frames, any_frames };

/// The settings of a run as JSON, under the keys of pyFAI's where it has one.
std::string format_settings(const Problem& problem, Extent extent = Extent::these_frames);

/// The frame or frames that a curve is of, and their input.
std::string describe_source(const Problem& problem, int curve);

/// The calibrations as PONI files, one after another. They have the wavelengths of this curve's
/// frames, unless it is a sum or below 0.
std::string describe_geometries(const Problem& problem, int curve);

/// One line for the log.
std::string describe_method(const Problem& problem);

}  // namespace asterism::integrate
