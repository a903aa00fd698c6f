#include <fmt/format.h>

#include "flags.hpp"

namespace asterism::apps {
namespace {

std::string as_cell(std::string_view text) {
  std::string cell;
  for (const char letter : text) {
    if (std::string_view("|*_<[").find(letter) != std::string_view::npos) cell += '\\';
    cell += letter;
  }
  return cell;
}

std::string full_name(const CLI::App& command) {
  return command.get_parent() != nullptr
             ? full_name(*command.get_parent()) + " " + command.get_name()
             : command.get_name();
}

}  // namespace

std::string format_reference(const CLI::App& command, const Program& program) {
  const bool is_program = command.get_parent() == nullptr;
  std::string text = fmt::format("{} {}\n\n{}\n", is_program ? "#" : "\n##", full_name(command),
                                 command.get_description());
  if (!text.ends_with(".\n")) text.insert(text.size() - 1, ".");
  if (is_program) {
    text += fmt::format(
        "\n`{} --reference` prints this page from the library's tables of options. Defaults stand "
        "in brackets.\n"
        "The member is the option's name in [the library](../guide/library.md).\n",
        command.get_name());
  }
  if (const auto names = program.flag_names.find(&command); names != program.flag_names.end()) {
    text += "\n| flag | member | meaning | range |\n|---|---|---|---|\n";
    for (const CLI::Option* flag : command.get_options()) {
      if (flag->get_group().empty() || flag == command.get_help_ptr() ||
          flag == command.get_version_ptr())
        continue;
      const auto row = names->second.members.find(flag);
      const auto [member, range] =
          row != names->second.members.end() ? row->second : std::pair<std::string, std::string>();
      text += fmt::format("| `{}` | {} | {} | {} |\n", flag->get_name(false, true),
                          member.empty() ? "" : "`" + member + "`",
                          as_cell(flag->get_description()), range);
    }
  }
  for (const CLI::App* part : command.get_subcommands({})) text += format_reference(*part, program);
  return text;
}

}  // namespace asterism::apps
