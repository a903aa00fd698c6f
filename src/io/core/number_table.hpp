#pragma once

#include <cstddef>
#include <filesystem>
#include <vector>

namespace asterism::io {

/// The numbers on one line of a text file.
struct NumberLine {
  /// In the file, for messages.
  std::size_t line;
  std::vector<double> values;
};

/// Lines of finite numbers between blanks, commas or semicolons, below a heading if there is one.
/// Brackets and quotes are passed over, so a list printed by Python will do.
std::vector<NumberLine> read_number_lines(const std::filesystem::path& path);

}  // namespace asterism::io
