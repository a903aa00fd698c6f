#include "io/file_series.hpp"

#include <glob.h>

#include <algorithm>
#include <map>
#include <regex>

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

std::vector<fs::path> number_files(const fs::path& pattern, int count) {
  const std::string name = pattern.filename();
  std::smatch field;
  if (!std::regex_search(name, field, std::regex("%0?([1-9]?)[di]"))) return {};
  const int width = field[1].length() > 0 ? std::stoi(field[1]) : 1;
  std::vector<fs::path> paths;
  paths.reserve(static_cast<std::size_t>(count));
  for (int i = 0; i < count; ++i) {
    paths.push_back(pattern.parent_path() / fmt::format("{}{:0{}}{}", field.prefix().str(), i,
                                                        width, field.suffix().str()));
  }
  return paths;
}

}  // namespace asterism::io
