#pragma once

#include <CLI/CLI.hpp>
#include <functional>
#include <map>
#include <string>

#include "asterism/checkpoint.hpp"
#include "asterism/particles.hpp"
#include "program.hpp"

namespace asterism::apps {

/// The flags of one command, made from tables of options. The peers' odd spellings are given first.
class Flags {
 public:
  /// Adds a flag with these names and this help.
  using Adder = std::function<CLI::Option*(const std::string& names, const std::string& help)>;

  Flags(CLI::App& command, Program& program);

  [[nodiscard]] CLI::App& command() const { return command_; }
  [[nodiscard]] Program& program() const { return program_; }

  /// Further names for a member's flag, such as "--rot".
  void alias(const std::string& member, const std::string& names) {
    aliases_[member] = "," + names;
  }
  /// A flag whose value is not written as its type usually is.
  void parse(const std::string& member, const std::function<void(const std::string&)>& take);
  void replace(const std::string& member, Adder add) { adders_[member] = std::move(add); }
  /// A flag that may be repeated, with one value each time.
  template <class Value>
  void repeat(const std::string& member, Value& first, std::vector<Value>& more) {
    replace(member, [&first, &more, &command = command_](const std::string& names,
                                                         const std::string& help) {
      const auto take = [&first, &more](const std::vector<std::string>& given) {
        first = given.front();
        more.assign(given.begin() + 1, given.end());
      };
      return command.add_option_function<std::vector<std::string>>(names, take, help)
          ->allow_extra_args(false);
    });
  }
  /// What a mark in the library's messages becomes, where that is not simply its member's flag.
  void phrase(const std::string& mark, const std::string& words) { names_.words[mark] = words; }

  /// Adds RELION's --o, and its --i for this member, which brings the `defaults` that are named.
  void add_relion_files(Input& input, const std::string& member, const std::string& defaults);
  /// Refuses these flags of RELION's by name.
  void refuse_relions(const std::vector<std::string>& names);

  /// The members in `required` must be given.
  void add(const OptionTable& table, const std::vector<std::string>& required = {});
  /// Of the RunOptions: these members, or else all, with --quiet and --verbose if `has_console`.
  void add_run_flags(const std::vector<std::string>& members = {}, bool has_console = true);

 private:
  CLI::Option* add_by_type(const Option& row, const std::string& names, const std::string& help);

  CLI::App& command_;
  Program& program_;
  FlagNames& names_;
  std::map<std::string, std::string> aliases_;
  std::map<std::string, Adder> adders_;
};

/// Lets a checkpoint hear SIGUSR1. To be called before the table is added.
void hear_save_requests(Flags& flags, CheckpointOptions& checkpoint);

/// Lets --rows be a list as well as a file. To be called before the table is added.
void spell_selection(Flags& flags, RowSelection& selection);

/// After Flags::add_relion_files(): whether --i was given, which allows RELION's default output.
bool is_relions_command_line(const CLI::App& command, std::string& output,
                             const char* usual_output);

/// RELION's scripts say -1 for "not set".
template <class T>
void unset_if_negative(std::optional<T>& value) {
  if (value && *value < 0) value.reset();
}

/// A flag that is only counted.
inline CLI::Option* add_switch(CLI::App& app, const std::string& names, const std::string& help) {
  return app.add_flag(names)->description(help);
}

/// Markdown with a table of flags for the command, and for each of its subcommands.
std::string format_reference(const CLI::App& command, const Program& program);

}  // namespace asterism::apps
