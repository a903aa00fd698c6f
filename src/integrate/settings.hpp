#pragma once

#include "integrate/demand.hpp"

namespace asterism::integrate {

/// The settings of a run as JSON, under the keys of pyFAI's where it has one.
std::string format_settings(const Demand& demand);

/// One line for the log.
std::string describe_method(const Demand& demand);

}  // namespace asterism::integrate
