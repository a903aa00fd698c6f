#include "io/core/file_search.hpp"

#include <numeric>

#include "base/files/checksum.hpp"
#include "base/files/input_record.hpp"
#include "io/core/finding.hpp"
#include "io/core/input_file.hpp"

namespace asterism::io {
namespace {

namespace fs = std::filesystem;

bool is_there(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(path, ignored);
}

// By their sizes and by samples, because stacks are large.
bool are_copies(const fs::path& a, const fs::path& b) {
  if (fs::equivalent(a, b)) return true;
  const InputRecord::Scope unrecorded(nullptr);
  const InputFile first(a);
  const InputFile second(b);
  if (first.size() != second.size()) return false;
  for (const auto [offset, length] : sampled_blocks(first.size(), 64)) {
    std::vector<std::byte> ours(length);
    std::vector<std::byte> theirs(length);
    first.read_at(offset, ours);
    second.read_at(offset, theirs);
    if (ours != theirs) return false;
  }
  return true;
}

}  // namespace

FileSearch::FileSearch(const fs::path& table, fs::path data_folder)
    : data_folder_(std::move(data_folder)) {
  fs::path folder = fs::absolute(table).lexically_normal();
  while (folder.has_relative_path()) above_table_.push_back(folder = folder.parent_path());
}

std::optional<FileSearch::Found> FileSearch::find(const fs::path& name) const {
  if (!data_folder_.empty() && is_there(data_folder_ / name)) return Found{data_folder_ / name};
  std::optional<fs::path> found;
  if (is_there(name)) found = name;
  for (const fs::path& folder : above_table_) {
    const fs::path other = folder / name;
    if (!is_there(other)) continue;
    // The working directory and the nearest folder agree.
    if (found == name && fs::equivalent(name, other)) break;
    if (found && !are_copies(*found, other)) {
      throw Finding(fmt::format("{} may be {} or {}, which differ", name.string(),
                                fs::absolute(*found).string(), other.string()),
                    Finding::Cause::two_stacks);
    }
    if (!found) found = other;
  }
  if (found) return Found{*found};
  if (data_folder_.empty()) return std::nullopt;
  // A project that was moved, or stacks that were copied out of it, keep only the end of a name.
  const fs::path parts = name.lexically_normal().relative_path();
  for (auto first = parts.begin(); first != parts.end(); ++first) {
    const fs::path moved = std::accumulate(first, parts.end(), data_folder_, std::divides());
    if (is_there(moved)) return Found{moved, true};
  }
  return std::nullopt;
}

}  // namespace asterism::io
