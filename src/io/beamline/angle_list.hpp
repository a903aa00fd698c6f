#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace asterism::io {

/// The angles of a text file: a list, or one column of a table. `column` is its number from 1. If
/// that is empty, the heading or the values must tell which it is.
std::vector<double> read_angle_list(const std::filesystem::path& path, const std::string& column);

}  // namespace asterism::io
