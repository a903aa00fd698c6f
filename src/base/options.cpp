#include "base/options.hpp"

#include "asterism/checkpoint.hpp"
#include "asterism/runtime.hpp"

namespace asterism {
namespace {

template <class T>
std::vector<double> numbers_of(const T& value) {
  if constexpr (std::is_arithmetic_v<T>) {
    return {static_cast<double>(value)};
  } else if constexpr (std::is_pointer_v<T> || requires { value.has_value(); }) {
    return value ? numbers_of(*value) : std::vector<double>();
  } else if constexpr (requires { std::tuple_size<T>::value; }) {
    return {value.begin(), value.end()};
  } else {
    return {};
  }
}

}  // namespace

void TableBuilder::add(std::string member, std::string_view flags, OptionValue value,
                       std::string_view help, const OptionDetails& details) {
  rows_.push_back({std::move(member), flags, std::move(value), help, details, heading_});
}

void TableBuilder::nest(std::string_view name, const OptionTable& table) {
  for (const Option& row : table)
    rows_.emplace_back(row).member = fmt::format("{}.{}", name, row.member);
}

void check_ranges(const OptionTable& table, std::string_view prefix) {
  for (const Option& row : table) {
    const auto& [range, reminder] = std::tie(row.details.range, row.details.reminder);
    if (!range) continue;
    std::string name = fmt::format("`{}{}`", prefix, row.member);
    if (!reminder.empty()) name += fmt::format(", {},", reminder);
    for (const double number :
         std::visit([](const auto& value) { return numbers_of(value); }, row.value)) {
      // The value of a flag that stands alone may be one that asks for a choice.
      if (fmt::to_string(number) != row.details.alone)
        check_range(name, number, range->least, range->most);
    }
  }
}

std::string describe_default(const Option& row) {
  if (!row.details.otherwise.empty()) return std::string(row.details.otherwise);
  if (!row.details.alone.empty())
    return fmt::format("off; {} if it stands alone", row.details.alone);
  return std::visit(
      []<class T>(const T& value) -> std::string {
        using Member = std::remove_pointer_t<T>;
        if constexpr (std::is_same_v<T, Choice>) {
          return std::string(value.chosen ? value.words[*value.chosen] : "");
        } else if constexpr (std::is_same_v<Member, std::string> ||
                             (std::is_arithmetic_v<Member> && !std::is_same_v<Member, bool>)) {
          return fmt::to_string(*value);
        } else {
          return {};
        }
      },
      row.value);
}

std::string describe_range(const Option& row) {
  const std::optional<ValueRange>& range = row.details.range;
  if (!range) return {};
  if (range->most == ValueRange::unbounded) return fmt::format("at least {:g}", range->least);
  return fmt::format("{:g} to {:g}", range->least, range->most);
}

std::string describe_option(const Option& row) {
  std::string text(row.help);
  if (!row.details.unit.empty()) text += fmt::format(" (in {})", row.details.unit);
  if (const std::string usual = describe_default(row); !usual.empty())
    text += fmt::format(" [{}]", usual);
  return text;
}

std::string rename_options(
    std::string_view message,
    const std::function<std::optional<std::string>(std::string_view)>& name_of) {
  std::string text;
  for (std::size_t at = 0; at < message.size(); ++at) {
    const std::size_t end = message[at] == '`' ? message.find('`', at + 1) : std::string_view::npos;
    const std::optional<std::string> name = end != std::string_view::npos
                                                ? name_of(message.substr(at + 1, end - at - 1))
                                                : std::nullopt;
    text += name.value_or(std::string(1, message[at]));
    if (name) at = end;
  }
  return text;
}

OptionTable options_of(RunOptions& o) {
  TableBuilder table;
  table.heading("Messages");
  table.add("strict", "--strict", &o.strict, "Make each warning an error");
  table.add("overwrite", "--overwrite", &o.overwrite,
            "Replace files that Asterism did not write as such outputs, and remove files of other "
            "settings from a folder or pattern");
  table.add("report", "--report", &o.report, "Which tasks ran where, and for how long",
            {.form = "FILE.json"});
  table.add("trace", "--trace", &o.trace, "A timeline of the tasks, for Perfetto",
            {.form = "FILE.json"});
  table.add("preview", "--preview", &o.preview, "A picture of the result", {.form = "FILE.png"});
  return table.rows();
}

OptionTable options_of(CheckpointOptions& o) {
  TableBuilder table;
  table.heading("Time limits");
  table.add("file", "--checkpoint", &o.file,
            "Save here at intervals, on SIGUSR1, and before ending on SIGTERM or Ctrl-C. The same "
            "command then goes on from it",
            {.form = "FILE"});
  table.add("interval_seconds", "--checkpoint-interval", &o.interval_seconds,
            "The time between two saves",
            {.unit = "seconds", .range = {{1e-3}}, .reminder = "in seconds"});
  return table.rows();
}

}  // namespace asterism
