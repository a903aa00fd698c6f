#include "io/particles/star_writer.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace asterism::io {

std::string as_star_value(std::string_view text) {
  const auto is_blank = [](char c) { return static_cast<unsigned char>(c) <= ' '; };
  std::string value(text);
  if (!text.empty() && text.find_first_of("_#;'\"") != 0 && std::ranges::none_of(text, is_blank) &&
      text.starts_with('[') == text.ends_with(']'))
    return value;
  std::ranges::replace_if(value, is_blank, ' ');
  // A quote ends a value where a blank follows it, so a text with both kinds loses one.
  const char quote = value.find("\" ") == std::string::npos ? '"' : '\'';
  for (std::size_t at = 0; (at = value.find({quote, ' '}, at)) != std::string::npos;)
    value[at] = '?';
  return quote + value + quote;
}

StarPairs::StarPairs(std::string_view block) : text(fmt::format("\ndata_{}\n\n", block)) {}

StarPairs& StarPairs::add(std::string_view label, std::string_view value) {
  text += fmt::format("_{:40} {}\n", label, as_star_value(value));
  return *this;
}

StarPairs& StarPairs::add(std::string_view label, double value) {
  return add(label, fmt::format("{:.6f}", value));
}

std::string format_star_labels(std::string_view block, const std::vector<std::string>& labels) {
  std::string text = fmt::format("\ndata_{}\n\nloop_\n", block);
  for (int number = 1; const std::string& label : labels)
    text += fmt::format("_{} #{}\n", label, number++);
  return text;
}

std::string format_star_loop(std::string_view block, const std::vector<StarColumn>& columns) {
  std::vector<std::string> labels(columns.size());
  std::ranges::transform(columns, labels.begin(), &StarColumn::label);
  std::string text = format_star_labels(block, labels);
  for (std::size_t row = 0; row < columns.front().values.size(); ++row) {
    for (const StarColumn& column : columns)
      text += fmt::format(fmt::runtime(column.format), column.values[row]);
    text += '\n';
  }
  return text;
}

}  // namespace asterism::io
