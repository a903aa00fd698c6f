#pragma once

#include <CLI/CLI.hpp>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "asterism/checkpoint.hpp"
#include "asterism/runtime.hpp"
#include "program.hpp"
#include "programs.hpp"

namespace asterism::apps {

/// Parses the arguments, and so runs the app's callbacks. Returns the exit status: 2 for bad usage
/// or input and 1 for any other failure, each after one line on standard error.
int run_program(CLI::App& app, Program& program, const std::function<Arguments()>& arguments);

/// --strict and --overwrite.
void add_safety_flags(CLI::App& app, RunOptions& run);

/// Those, and --quiet and --verbose.
void add_console_flags(CLI::App& app, Program& program);

/// Those, and --report, --trace and --preview: what every operation has.
void add_run_flags(CLI::App& app, Program& program);

/// --checkpoint and --checkpoint-interval.
void add_checkpoint_flags(CLI::App& app, CheckpointOptions& checkpoint);

/// A flag that is only counted.
inline CLI::Option* add_switch(CLI::App& app, const std::string& names, const std::string& help) {
  return app.add_flag(names)->description(help);
}

/// An option that takes one value and stores it in a path or an optional.
template <class Value, class Target>
CLI::Option* add_value(CLI::App& app, const std::string& names, Target& target,
                       const std::string& help) {
  return app.add_option_function<Value>(
      names, [&target](const Value& value) { target = value; }, help);
}

/// An option that takes one of some words, in any case.
template <class Value>
void add_choice(CLI::App& app, const std::string& flag, Value& value,
                const std::map<std::string, Value>& choices, const std::string& help) {
  app.add_option_function<std::string>(
         flag, [&value, choices](const std::string& name) { value = choices.at(name); }, help)
      ->transform(CLI::IsMember(choices, CLI::ignore_case));
}

}  // namespace asterism::apps
