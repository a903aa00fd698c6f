#pragma once

#include <string>
#include <string_view>
#include <vector>

// The parts of a STAR file, as text.
namespace asterism::io {

/// As one value: in quotes if it needs them. Line ends become blanks.
std::string as_star_value(std::string_view text);

/// A block of `_label value` pairs, while it is written.
struct StarPairs {
  explicit StarPairs(std::string_view block);

  StarPairs& add(std::string_view label, std::string_view value);
  StarPairs& add(std::string_view label, double value);

  std::string text;
};

/// The start of a block that is a loop, up to its first row.
std::string format_star_labels(std::string_view block, const std::vector<std::string>& labels);

/// A column of numbers, and fmt's format for each, with the blank before it.
struct StarColumn {
  std::string label;
  std::vector<double> values;
  std::string_view format = " {:12.6f}";
};

std::string format_star_loop(std::string_view block, const std::vector<StarColumn>& columns);

}  // namespace asterism::io
