#include "io/core/file_series.hpp"

#include <glob.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "base/fail.hpp"
#include "io/core/text.hpp"
#include "io/stacks/joined_frames.hpp"

namespace asterism::io {
namespace {

namespace fs = std::filesystem;

struct NameParts {
  /// With a slash in place of each run of digits.
  std::string text;
  std::vector<long long> numbers;
};

NameParts split_name(const fs::path& file) {
  NameParts parts;
  const std::string name = lower_case(file.filename().string());
  for (const char* at = name.c_str(); *at != '\0';) {
    if (*at < '0' || *at > '9') {
      parts.text += *at++;
      continue;
    }
    char* end = nullptr;
    parts.numbers.push_back(std::strtoll(at, &end, 10));
    parts.text += '/';
    at = end;
  }
  return parts;
}

}  // namespace

// Digits gain their number's length in front, and letters lose their case.
std::string natural_key(std::string_view name) {
  constexpr std::string_view digits = "0123456789";
  std::string key;
  while (!name.empty()) {
    const std::size_t text = std::min(name.find_first_of(digits), name.size());
    const std::size_t end = std::min(name.find_first_not_of(digits, text), name.size());
    const std::size_t first = std::min(name.find_first_not_of('0', text), end);
    key += fmt::format("{}\1{:03}{}", lower_case(name.substr(0, text)), end - first,
                       name.substr(first, end - first));
    name.remove_prefix(end);
  }
  return key;
}

std::vector<fs::path> list_candidates(const std::string& name,
                                      const std::function<bool(const std::string&)>& is_wanted) {
  std::vector<fs::path> found;
  std::error_code error;
  if (fs::is_directory(name, error)) {
    for (const fs::directory_entry& entry : fs::directory_iterator(name, error)) {
      const fs::path& path = entry.path();
      if (is_wanted(path) && image_format_of(path) && !path.filename().string().starts_with('.'))
        found.push_back(path);
    }
    if (error) fail_input("cannot read {}: {}", name, error.message());
  } else if (fs::exists(name, error)) {
    if (is_wanted(name)) found.emplace_back(name);
  } else {
    glob_t matches{};
    glob(name.c_str(), GLOB_NOSORT, nullptr, &matches);
    std::copy_if(matches.gl_pathv, matches.gl_pathv + matches.gl_pathc, std::back_inserter(found),
                 is_wanted);
    globfree(&matches);
  }
  return found;
}

std::optional<std::string> commonest_format(const std::vector<fs::path>& files) {
  std::map<std::optional<std::string>, std::size_t> counts;
  for (const fs::path& file : files) ++counts[image_format_of(file)];
  return std::ranges::max_element(counts, {}, [](const auto& count) { return count.second; })
      ->first;
}

std::vector<fs::path> list_series(const std::string& name) {
  std::error_code error;
  const bool is_folder = fs::is_directory(name, error);
  if (!is_folder && name.find_first_of("*?[") == std::string::npos) return {name};
  std::vector<fs::path> paths = list_candidates(name, [](const std::string&) { return true; });
  if (paths.empty() && is_folder)
    fail_input("the folder {} has no .tif or .tiff files, and no .edf or .cbf, nor other frames",
               name);
  if (paths.empty()) fail_input("no file matches {}", name);
  // A mask or a flat is often the only file of its kind.
  const std::optional<std::string> format = is_folder ? commonest_format(paths) : std::nullopt;
  std::vector<std::pair<std::string, fs::path>> found;
  for (fs::path& path : std::exchange(paths, {})) {
    if (!is_folder || image_format_of(path) == format)
      found.emplace_back(natural_key(path.string()), path);
  }
  std::sort(found.begin(), found.end());
  for (auto& [key, path] : found) paths.push_back(std::move(path));
  return paths;
}

std::vector<long long> file_numbers(const std::vector<fs::path>& files) {
  std::vector<NameParts> names(files.size());
  std::ranges::transform(files, names.begin(), split_name);
  if (names.size() < 2 ||
      std::ranges::any_of(names, [&](const NameParts& name) { return name.text != names[0].text; }))
    return {};
  // Names may also hold a date or a time, before or after the count, which has the smaller steps.
  std::vector<long long> best;
  for (std::size_t field = 0; field < names[0].numbers.size(); ++field) {
    std::vector<long long> numbers;
    numbers.reserve(names.size());
    for (const NameParts& name : names) numbers.push_back(name.numbers[field]);
    if (std::ranges::adjacent_find(numbers, std::greater_equal()) != numbers.end()) continue;
    if (best.empty() || numbers.back() - numbers.front() < best.back() - best.front())
      best = numbers;
  }
  return best;
}

std::optional<std::pair<fs::path, fs::path>> find_gap(const std::vector<fs::path>& files) {
  const std::vector<long long> numbers = file_numbers(files);
  if (numbers.empty()) return std::nullopt;
  std::vector<double> steps;
  const auto count = static_cast<double>(numbers.size() - 1);
  const double mean = static_cast<double>(numbers.back() - numbers.front()) / count;
  double off_line = 0;
  for (std::size_t i = 1; i < numbers.size(); ++i) {
    steps.push_back(static_cast<double>(numbers[i] - numbers[i - 1]));
    off_line = std::max(off_line, std::abs(static_cast<double>(numbers[i] - numbers.front()) -
                                           mean * static_cast<double>(i)));
  }
  const double least = std::ranges::min(steps);
  const auto is_gap = [&](double step) { return step >= 2 * least; };
  const auto gaps = static_cast<double>(std::ranges::count_if(steps, is_gap));
  // Rounded angles step unevenly throughout, but stay within one of a line. Times step at random.
  const bool are_rounded = 4 * gaps > count && off_line <= 1;
  const bool are_times = std::ranges::any_of(steps, [&](double step) {
    const double multiple = std::round(step / least);
    return std::abs(step - multiple * least) > multiple;
  });
  if (gaps == 0 || are_rounded || are_times) return std::nullopt;
  const auto before = files.begin() + (std::ranges::find_if(steps, is_gap) - steps.begin());
  return std::pair(before[0], before[1]);
}

}  // namespace asterism::io
