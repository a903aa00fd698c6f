#pragma once

#include <filesystem>
#include <string>

#include "asterism/runtime.hpp"

namespace asterism {

/// For people to read: the devices, teams and policy, the state of the models, and the variables
/// in force.
ASTERISM_API std::string describe_runtime(Runtime& runtime);

/// Measures every codelet in every placement, replaces the stored models and returns a table of
/// the rates. If `plot` is set, it also draws them there as SVG. Of the RunOptions, only `log`,
/// `overwrite` and `strict` count.
ASTERISM_API std::string calibrate(Runtime& runtime, const std::filesystem::path& plot = {},
                                   const RunOptions& run = {});

}  // namespace asterism
