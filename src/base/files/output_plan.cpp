#include "base/files/output_plan.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <fstream>
#include <map>
#include <set>

#include "base/fail.hpp"
#include "base/files/output_file.hpp"

namespace asterism {
namespace {

namespace fs = std::filesystem;

using Identity = std::pair<dev_t, ino_t>;

// Zeros if there is no such file.
Identity identity_of(const fs::path& path) {
  struct stat status {};
  return stat(path.c_str(), &status) == 0 ? Identity(status.st_dev, status.st_ino) : Identity();
}

bool is_hdf5(const std::string& head) {
  constexpr std::string_view signature = "\x89HDF\r\n\x1a\n";
  // A user block may come first.
  return std::ranges::any_of(std::array{0U, 512U, 1024U, 2048U, 4096U}, [&](std::size_t at) {
    return at < head.size() && head.compare(at, signature.size(), signature) == 0;
  });
}

// The start of a file that an output would replace. Empty if there is none.
std::string head_of(const fs::path& path, std::size_t size = 8192) {
  if (std::error_code ignored; !fs::is_regular_file(path, ignored)) return "";
  std::string head(size, '\0');
  std::ifstream file(path, std::ios::binary);
  head.resize(static_cast<std::size_t>(file.read(head.data(), std::ssize(head)).gcount()));
  // HDF5 keeps its texts after the first groups.
  constexpr std::size_t hdf5_size = 65536;
  return size < hdf5_size && is_hdf5(head) ? head_of(path, hdf5_size) : head;
}

// By its extension, or as an MRC file of square images. Many maps have the space group of a
// stack too, but they are cubes.
bool is_particle_stack(const fs::path& path, const std::string& head) {
  if (path.extension() == ".mrcs" || path.extension() == ".stk") return true;
  std::array<std::int32_t, 23> words{};
  if (head.size() < 1024) return false;
  std::memcpy(words.data(), head.data(), sizeof(words));
  const auto [width, height, count, space_group] =
      std::tie(words[0], words[1], words[2], words[22]);
  return width > 0 && width < 65536 && width == height && count > 1 && count != width &&
         space_group == 0;
}

bool has_any(std::string text, const std::vector<std::string_view>& marks) {
  // MRC's labels break lines with runs of spaces.
  text.erase(
      std::unique(text.begin(), text.end(), [](char a, char b) { return a == ' ' && b == ' '; }),
      text.end());
  constexpr std::string_view name = "Asterism ";
  for (std::size_t at = 0; (at = text.find(name, at)) != std::string::npos; at += name.size()) {
    const std::size_t version = at + name.size();
    const std::size_t end = std::min(text.find_first_not_of("0123456789.", version), text.size());
    if (end > version) text.erase(version - 1, end - version + 1);
  }
  return std::ranges::any_of(
      marks, [&](std::string_view mark) { return text.find(mark) != std::string::npos; });
}

void check_replaceable(const PlannedFile& output) {
  const std::string head = head_of(output.path);
  if (head.empty() || (output.kind != nullptr && has_any(head, output.kind->marks))) return;
  const char* what = is_hdf5(head)                          ? "an HDF5 file"
                     : is_particle_stack(output.path, head) ? "a stack of images"
                     : !output.is_named                     ? "a file"
                                                            : nullptr;
  if (what == nullptr) return;
  fail_input(
      "the output {} would replace {} that Asterism did not write as {}; choose another name, or "
      "insist with `overwrite`",
      output.path.string(), what, output.kind != nullptr ? output.kind->name : "such an output");
}

}  // namespace

bool OutputKind::is_kind_of(const fs::path& path) const { return has_any(head_of(path), marks); }

void OutputPlan::add(OutputPlan other) {
  std::ranges::move(other.files, std::back_inserter(files));
  std::ranges::move(other.outdated, std::back_inserter(outdated));
  std::ranges::move(other.rest_of_series, std::back_inserter(rest_of_series));
  if (series_key.empty()) series_key = std::move(other.series_key);
}

OutputPlan plan_preview(const fs::path& path) {
  if (!path.empty() && path.extension() != ".png" && path.extension() != ".PNG")
    fail_input("`preview` is '{}'; expected a .png file", path.string());
  return {{{path}}};
}

std::vector<fs::path> check_outputs(const OutputPlan& plan, const std::vector<fs::path>& inputs,
                                    bool overwrite) {
  std::map<Identity, const fs::path*> known_inputs;
  // Which input a file is, under any name; null if it is none.
  const auto input_at = [&](const fs::path& path) -> const fs::path* {
    const Identity identity = identity_of(path);
    if (identity == Identity()) return nullptr;
    // There may be thousands, and most outputs are new files.
    if (known_inputs.empty()) {
      for (const fs::path& input : inputs) known_inputs.emplace(identity_of(input), &input);
    }
    const auto found = known_inputs.find(identity);
    return found != known_inputs.end() ? found->second : nullptr;
  };

  std::set<fs::path> targets;
  for (const PlannedFile& output : plan.files) {
    const fs::path& path = output.path;
    if (path.empty()) continue;
    if (const fs::path* same = input_at(path))
      fail_input("the output {} is also the input {}", path.string(), same->string());
    const OutputFile trial(path);
    if (!targets.insert(follow_links(path)).second)
      fail_input("two outputs are both named {}", path.string());
    if (!overwrite) check_replaceable(output);
  }

  std::vector<fs::path> removals = plan.outdated;
  for (const fs::path& path : plan.rest_of_series) {
    if (has_any(head_of(path), {plan.series_key})) continue;
    if (input_at(path) != nullptr)
      fail_input("the input {} would lie among the outputs; choose another folder", path.string());
    if (!overwrite) {
      fail_input(
          "{} is from other input or settings, and would stay among the new files; choose another "
          "folder, or have such files removed with `overwrite`",
          path.string());
    }
    removals.push_back(path);
  }
  std::erase_if(removals, [&](const fs::path& path) {
    return input_at(path) != nullptr || targets.contains(follow_links(path));
  });
  return removals;
}

}  // namespace asterism
