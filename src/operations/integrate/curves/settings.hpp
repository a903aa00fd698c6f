#pragma once

#include "operations/integrate/problem.hpp"

namespace asterism::integrate {

/// Whether to say which frames a run takes.
enum class Extent { these_frames, any_frames };

/// The settings of a run as JSON, under the keys of pyFAI's where it has one.
std::string format_settings(const Problem& problem, Extent extent = Extent::these_frames);

/// The frame or frames that a curve is of, and their input.
std::string describe_source(const Problem& problem, std::size_t curve);

/// One line for the log.
std::string describe_method(const Problem& problem);

}  // namespace asterism::integrate
