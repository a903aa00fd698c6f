#include "io/core/numbered_name.hpp"

#include <algorithm>
#include <set>

#include "base/fail.hpp"
#include "io/core/text.hpp"

namespace asterism::io {

namespace fs = std::filesystem;

NumberedName::NumberedName(const fs::path& pattern) : folder_(pattern.parent_path()) {
  const std::string name = pattern.filename();
  const auto at = [&](std::size_t i) { return i < name.size() ? name[i] : '\0'; };
  for (std::size_t i = 0; i < name.size(); ++i) {
    std::size_t end = i + 1;
    if (at(end) == '0') ++end;
    const int width = at(end) >= '1' && at(end) <= '9' ? at(end++) - '0' : 1;
    if (name[i] != '%' || (at(end) != 'd' && at(end) != 'i')) {
      (has_field() ? after_ : before_) += name[i];
      if (name[i] == '%' && at(i + 1) == '%') ++i;
      continue;
    }
    if (has_field())
      fail_input("{} has two fields for a number; write %% for a per cent sign", name);
    if (const char next = lower_case(std::string(1, at(end + 1)))[0];
        end == i + 1 && next >= 'a' && next <= 'z') {
      fail_input(
          "in {0}, %{1} may be a field for a number or part of a word; write %1{1} for a field, or "
          "%% for a per cent sign",
          name, at(end));
    }
    width_ = width;
    i = end;
  }
}

std::vector<fs::path> NumberedName::paths(const Span& numbers) const {
  if (!has_field()) return {folder_ / before_};
  std::vector<fs::path> all;
  for (int number = numbers.first; number < numbers.end(); ++number)
    all.push_back(folder_ / fmt::format("{}{:0{}}{}", before_, number, width_, after_));
  return all;
}

bool NumberedName::matches(std::string_view file_name) const {
  if (file_name.size() <= before_.size() + after_.size() || !file_name.starts_with(before_) ||
      !file_name.ends_with(after_))
    return false;
  file_name.remove_prefix(before_.size());
  file_name.remove_suffix(after_.size());
  return file_name.find_first_not_of("0123456789") == std::string_view::npos;
}

OutputPlan NumberedName::plan(const Span& numbers, const OutputKind& kind,
                              const std::string& series_key) const {
  OutputPlan plan;
  std::set<fs::path> written;
  for (const fs::path& path : paths(numbers)) {
    plan.files.push_back({path, &kind, !has_field()});
    written.insert(path.filename());
  }
  if (!has_field()) return plan;
  plan.series_key = series_key;
  std::error_code reported_on_writing;
  for (const auto& entry : fs::directory_iterator(folder_ / ".", reported_on_writing)) {
    const fs::path name = entry.path().filename();
    if (matches(name.native()) && !written.contains(name))
      plan.rest_of_series.push_back(folder_ / name);
  }
  std::ranges::sort(plan.rest_of_series);
  return plan;
}

}  // namespace asterism::io
