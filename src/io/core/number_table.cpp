#include "io/core/number_table.hpp"

#include <algorithm>
#include <utility>

#include "base/fail.hpp"
#include "io/core/text.hpp"

namespace asterism::io {
namespace {

std::vector<std::string_view> fields_of(const std::vector<std::string_view>& words) {
  constexpr std::string_view separators = ",;[] \t";
  std::vector<std::string_view> fields;
  for (const std::string_view word : words) {
    std::size_t end = 0;
    for (std::size_t start = 0; (start = word.find_first_not_of(separators, end)) < word.size();) {
      end = word.find_first_of(separators, start);
      fields.push_back(word.substr(start, end - start));
    }
  }
  return fields;
}

bool is_name(std::string_view field) {
  const std::string lower = lower_case(field);
  return field.find_first_of("0123456789+-.") != 0 && lower != "nan" && lower != "inf";
}

}  // namespace

std::vector<NumberLine> read_number_lines(const std::filesystem::path& path) {
  std::vector<NumberLine> table;
  bool is_first = true;
  for (LineReader lines(path); lines.next();) {
    const std::vector<std::string_view> fields = fields_of(lines.words());
    if (fields.empty()) continue;
    if (std::exchange(is_first, false) && std::all_of(fields.begin(), fields.end(), is_name))
      continue;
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
