#include "io/file_series.hpp"

#include <glob.h>

#include <algorithm>
#include <map>

#include "io/text.hpp"
#include "io/tiff_frames.hpp"
#include "runtime/fail.hpp"

namespace asterism::io {
namespace {

namespace fs = std::filesystem;

std::optional<std::string> kind_of(const fs::path& path) {
  if (is_tiff_name(path)) return "tif";
  std::string extension = extension_of(extension_of(path) == "gz" ? path.stem() : path);
  if (extension == "edf" || extension == "cbf") return extension;
  return std::nullopt;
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

std::vector<fs::path> list_series(const std::string& name) {
  std::vector<std::pair<std::string, fs::path>> found;
  std::error_code error;
  if (fs::is_directory(name, error)) {
    for (const fs::directory_entry& entry : fs::directory_iterator(name, error)) {
      const fs::path& path = entry.path();
      if (kind_of(path) && !path.filename().string().starts_with('.'))
        found.emplace_back(natural_key(path.string()), path);
    }
    // A mask or a flat is often the only file of its kind.
    std::map<std::optional<std::string>, std::size_t> counts;
    for (const auto& [key, path] : found) ++counts[kind_of(path)];
    const auto commonest =
        std::ranges::max_element(counts, {}, [](const auto& count) { return count.second; });
    std::erase_if(found,
                  [&](const auto& file) { return kind_of(file.second) != commonest->first; });
    if (error) fail_input("cannot read {}: {}", name, error.message());
    if (found.empty())
      fail_input("the folder {} has no .tif or .tiff files, and no .edf or .cbf", name);
  } else if (fs::exists(name, error) || name.find_first_of("*?[") == std::string::npos) {
    return {name};
  } else {
    glob_t matches{};
    glob(name.c_str(), 0, nullptr, &matches);
    for (std::size_t i = 0; i < matches.gl_pathc; ++i)
      found.emplace_back(natural_key(matches.gl_pathv[i]), matches.gl_pathv[i]);
    globfree(&matches);
    if (found.empty()) fail_input("no file matches {}", name);
  }
  std::sort(found.begin(), found.end());
  std::vector<fs::path> paths;
  paths.reserve(found.size());
  for (auto& [key, path] : found) paths.push_back(std::move(path));
  return paths;
}

std::optional<std::pair<fs::path, fs::path>> find_gap(const std::vector<fs::path>& files) {
  constexpr std::string_view digits = "0123456789";
  std::vector<long long> steps;
  std::optional<std::string> family;
  long long previous = 0;
  for (const fs::path& file : files) {
    std::string name = file.filename();
    const std::size_t last = name.find_last_of(digits);
    if (last == std::string::npos) return std::nullopt;
    const std::size_t first = name.find_last_not_of(digits, last) + 1;
    const long long number = std::strtoll(&name[first], nullptr, 10);
    name.erase(first, last + 1 - first);
    if (family && name != family) return std::nullopt;
    if (family) steps.push_back(number - previous);
    family = name;
    previous = number;
  }
  if (steps.empty()) return std::nullopt;
  // Names that hold rounded angles or times step unevenly throughout.
  const long long usual = std::ranges::min(steps);
  const auto is_gap = [&](long long step) { return step != usual; };
  const auto gaps = std::ranges::count_if(steps, is_gap);
  if (usual <= 0 || gaps == 0 || 4 * gaps > std::ssize(steps) ||
      std::ranges::any_of(steps, [&](long long step) { return step % usual != 0; }))
    return std::nullopt;
  const auto before = files.begin() + (std::ranges::find_if(steps, is_gap) - steps.begin());
  return std::pair(before[0], before[1]);
}

}  // namespace asterism::io
