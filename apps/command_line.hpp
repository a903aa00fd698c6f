#pragma once

#include <CLI/CLI.hpp>
#include <functional>
#include <string>
#include <vector>

#include "flags.hpp"
#include "programs.hpp"

namespace asterism::apps {

/// Parses the arguments, and so runs the app's callbacks. Returns the exit status: 2 for bad usage
/// or input and 1 for any other failure, each after one line on standard error.
int run_program(CLI::App& app, Program& program, const std::function<Arguments()>& arguments);

}  // namespace asterism::apps
