#include "io/core/number_table.hpp"

#include <algorithm>
#include <utility>

#include "base/fail.hpp"
#include "io/core/text.hpp"

namespace asterism::io {
namespace {

bool is_name(std::string_view field) {
  const std::string lower = lower_case(field);
  return field.find_first_of("0123456789+-.") != 0 && lower != "nan" && lower != "inf";
}

}  // namespace

std::vector<NumberLine> read_number_lines(const std::filesystem::path& path) {
  std::vector<NumberLine> table;
  bool is_first = true;
  for (LineReader lines(path); lines.next();) {
    std::vector<std::string_view> fields;
    for (const std::string_view word : lines.words())
      std::ranges::copy(split_at(word, ",;[]\"' \t"), std::back_inserter(fields));
    if (fields.empty()) continue;
    if (std::exchange(is_first, false) && std::ranges::all_of(fields, is_name)) continue;
    table.push_back({lines.line(), {}});
    for (const std::string_view field : fields) {
      const std::optional<double> value = to_number(field);
      if (!value) lines.fail(fmt::format("found '{:.40}'; expected a finite number", field));
      table.back().values.push_back(*value);
    }
  }
  if (table.empty()) fail_input("{} holds no numbers", path.string());
  return table;
}

}  // namespace asterism::io
