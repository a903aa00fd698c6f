#include "lists.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include <sstream>

#include "asterism/error.hpp"

namespace asterism::apps {

std::vector<double> parse_list(const std::string& flag, const std::string& text, std::size_t least,
                               std::size_t most) {
  std::vector<double> values;
  bool is_valid = true;
  std::istringstream list(text);
  for (std::string word; std::getline(list, word, ',');) {
    std::istringstream number(word);
    is_valid = number >> values.emplace_back() && (number >> std::ws).eof() && is_valid;
  }
  if (is_valid && values.size() >= least && values.size() <= most) return values;
  if (most == 1) throw InputError(fmt::format("{} is '{}'; expected one number", flag, text));
  throw InputError(
      fmt::format("{} is '{}'; expected {} numbers with commas between them", flag, text,
                  least == most ? fmt::to_string(most) : fmt::format("{} or {}", least, most)));
}

std::vector<int> parse_whole_list(const std::string& flag, const std::string& text,
                                  std::size_t least, std::size_t most) {
  std::vector<int> values;
  for (const double value : parse_list(flag, text, least, most)) {
    if (value != std::trunc(value) || std::abs(value) > 2e7)
      throw InputError(
          fmt::format("{} is '{}'; expected whole numbers, up to 20 million", flag, text));
    values.push_back(static_cast<int>(value));
  }
  return values;
}

Arguments join_pairs(Arguments words, const std::set<std::string>& flags) {
  const auto is_number = [](const std::string& word) {
    double value = 0;
    return CLI::detail::lexical_cast(word, value);
  };
  for (auto word = words.begin(); words.end() - word > 2; ++word) {
    if (!flags.contains(word[0]) || !is_number(word[1]) || !is_number(word[2])) continue;
    word[1] += ',' + word[2];
    words.erase(word + 2);
  }
  return words;
}

std::array<int, 2> parse_span(const std::string& flag, const std::string& text) {
  const std::vector<int> ends = parse_whole_list(flag, text, 1, 2);
  return {ends[0], ends.size() > 1 ? ends[1] : ends[0] + 1};
}

}  // namespace asterism::apps
