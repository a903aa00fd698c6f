#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace asterism::io {

/// Sorts runs of digits as numbers, so that p2 comes before p10.
std::string natural_key(std::string_view name);

/// A folder's image files of its commonest format; the matches of a pattern with * or ?; or
/// one file. They are sorted by natural_key.
std::vector<std::filesystem::path> list_series(const std::string& name);

/// The wanted ones of a folder's image files in any format, or of the files that a name or a
/// pattern matches. They are in no order, and there may be none.
std::vector<std::filesystem::path> list_candidates(
    const std::string& name, const std::function<bool(const std::string&)>& is_wanted);

/// Of one or more image files.
std::optional<std::string> commonest_format(const std::vector<std::filesystem::path>& files);

/// The number that counts up in the names of these files. Empty if they differ in anything else but
/// digits.
std::vector<long long> file_numbers(const std::vector<std::filesystem::path>& files);

/// The two files on either side of the first gap, if these are numbered evenly but for gaps.
std::optional<std::pair<std::filesystem::path, std::filesystem::path>> find_gap(
    const std::vector<std::filesystem::path>& files);

}  // namespace asterism::io
