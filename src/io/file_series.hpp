#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace asterism::io {

/// Sorts runs of digits as numbers, so that p2 comes before p10.
std::string natural_key(std::string_view name);

/// A folder's TIFF, EDF or CBF files, whichever are most; the matches of a pattern with * or ?; or
/// one file. They are sorted by natural_key.
std::vector<std::filesystem::path> list_series(const std::string& name);

/// The names of `count` files from a pattern such as slice-%05d.tif. Empty if it has no such field.
std::vector<std::filesystem::path> number_files(const std::filesystem::path& pattern, int count);

}  // namespace asterism::io
