#include "flags.hpp"

#include "lists.hpp"
#include "signals.hpp"

namespace asterism::apps {
namespace {

template <class... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};
template <class... Cases>
Overloaded(Cases...) -> Overloaded<Cases...>;

/// The one by which messages know an option.
std::string main_flag(std::string_view flags) {
  if (flags.starts_with("-i,") || flags.starts_with("-o,")) return std::string(flags.substr(0, 2));
  return std::string(flags.substr(flags.find(',') + 1));
}

}  // namespace

Flags::Flags(CLI::App& command, Program& program)
    : command_(command), program_(program), names_(program.flag_names[&command]) {
  command.preparse_callback(
      [&program, &names = names_](std::size_t) { program.console.names = &names; });
}

void Flags::parse(const std::string& member, const std::function<void(const std::string&)>& take) {
  replace(member, [&command = command_, take](const std::string& names, const std::string& help) {
    return command.add_option_function<std::string>(names, take, help);
  });
}

CLI::Option* Flags::add_by_type(const Option& row, const std::string& names,
                                const std::string& help) {
  const std::string flag = main_flag(row.flags);
  const auto add_text = [&](const std::function<void(const std::string&)>& take) {
    return command_.add_option_function<std::string>(names, take, help);
  };
  const auto add_pair = [&](auto* pair, auto parse) {
    return add_text([=](const std::string& text) {
      const auto values = parse(flag, text, 2, 2);
      *pair = {values[0], values[1]};
    });
  };
  return std::visit(
      Overloaded{
          [&](std::monostate) { return add_switch(command_, names, help); },
          [&](const Choice& one) {
            const std::vector<std::string> words(one.words.begin(), one.words.end());
            return add_text([=](const std::string& word) {
                     one.choose(
                         static_cast<std::size_t>(std::ranges::find(words, word) - words.begin()));
                   })
                ->transform(CLI::IsMember(words, CLI::ignore_case));
          },
          [&](bool* value) {
            if (!row.details.is_negated) return command_.add_flag(names, *value, help);
            return command_.add_flag_callback(
                names, [value] { *value = false; }, help);
          },
          [&](Input* input) { return command_.add_option(names, input->name, help); },
          [&](std::filesystem::path* path) {
            return add_text([path](const std::string& text) { *path = text; });
          },
          [&](std::array<int, 2>* pair) { return add_pair(pair, parse_whole_list); },
          [&](std::optional<std::array<int, 2>>* pair) { return add_pair(pair, parse_whole_list); },
          [&](std::optional<std::array<double, 2>>* pair) { return add_pair(pair, parse_list); },
          [&](std::optional<Range>* range) {
            return add_text([=](const std::string& text) {
                     const std::vector<double> values = parse_list(flag, text, 2, 3);
                     *range = Range{values[0], values[1], values.size() > 2 ? values[2] : 1};
                   })
                ->type_name("FROM,TO,STEP");
          },
          [&]<class T>(std::optional<T>* value) {
            return command_.add_option_function<T>(
                names, [value](const T& given) { *value = given; }, help);
          },
          [&]<class T>(T* value) { return command_.add_option(names, *value, help); }},
      row.value);
}

void Flags::add(const OptionTable& table, const std::vector<std::string>& required) {
  for (const Option& row : table) {
    if (row.flags.empty()) continue;
    names_.words.try_emplace(row.details.is_negated ? row.member + " = false" : row.member,
                             main_flag(row.flags));
  }
  for (const Option& row : table) {
    if (row.flags.empty() || row.help.empty()) continue;
    const std::string names = std::string(row.flags) + aliases_[row.member];
    const std::string help = names_.put_into(describe_option(row));
    CLI::Option* flag = adders_.contains(row.member) ? adders_[row.member](names, help)
                                                     : add_by_type(row, names, help);
    if (!row.group.empty()) flag->group(std::string(row.group));
    if (!row.details.form.empty()) flag->type_name(std::string(row.details.form));
    if (!row.details.alone.empty())
      flag->expected(0, 1)->default_str(std::string(row.details.alone));
    if (std::ranges::count(required, row.member) > 0) flag->required();
    names_.members[flag] = {row.member, describe_range(row)};
  }
}

void Flags::add_run_flags(const std::vector<std::string>& members, bool has_console) {
  if (Console& console = program_.console; has_console) {
    CLI::Option* quiet =
        command_.add_flag("--quiet", console.quiet, "Print only warnings and errors")
            ->group("Messages");
    command_.add_flag("--verbose", console.verbose, "Also print timings and StarPU's messages")
        ->group("Messages")
        ->excludes(quiet);
  }
  OptionTable table = options_of(program_.run);
  std::erase_if(table, [&](const Option& row) {
    return !members.empty() && std::ranges::count(members, row.member) == 0;
  });
  add(table);
}

void Flags::add_relion_files(Input& input, const std::string& member, const std::string& defaults) {
  alias("output", "--o");
  replace(member, [this, &input, defaults](const std::string& names, const std::string& help) {
    CLI::Option* own = command_.add_option(names, input.name, help)->configurable(false);
    command_.add_option("--i", input.name, "As -i, with RELION's defaults: " + defaults)
        ->group("Files")
        ->excludes(own);
    return own;
  });
}

void Flags::refuse_relions(const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    command_.add_flag(name)->group("")->trigger_on_parse()->each(
        [name](const std::string&) { throw InputError("RELION's " + name + " is not supported"); });
  }
}

void spell_selection(Flags& flags, RowSelection& selection) {
  flags.parse("selection.rows", [&selection](const std::string& text) {
    selection.rows = text;
    if (text.find_first_not_of("0123456789,") == std::string::npos)
      selection.rows = Array(parse_list("--rows", text, 1, text.size()));
  });
}

bool is_relions_command_line(const CLI::App& command, std::string& output,
                             const char* usual_output) {
  const bool is_relions = command.count("--i") > 0;
  if (output.empty() && !is_relions) throw CLI::RequiredError("--output");
  if (output.empty()) output = usual_output;
  return is_relions;
}

void hear_save_requests(Flags& flags, CheckpointOptions& checkpoint) {
  flags.parse("checkpoint.file", [&checkpoint](const std::string& name) {
    checkpoint.file = name;
    checkpoint.is_requested = start_hearing_save_requests();
  });
  flags.replace("checkpoint.interval_seconds",
                [&](const std::string& names, const std::string& help) {
                  return flags.command()
                      .add_option(names, checkpoint.interval_seconds, help)
                      ->needs("--checkpoint");
                });
}

}  // namespace asterism::apps
