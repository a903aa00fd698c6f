#pragma once

#include <array>
#include <optional>
#include <set>

#include "programs.hpp"

namespace asterism::apps {

/// `least` to `most` numbers between commas. One word, so that a minus sign cannot start a flag.
std::vector<double> parse_list(const std::string& flag, const std::string& text, std::size_t least,
                               std::size_t most);

std::vector<int> parse_whole_list(const std::string& flag, const std::string& text,
                                  std::size_t least, std::size_t most);

/// The peers write the pairs of these flags as two words. Puts the comma between them.
Arguments join_pairs(Arguments words, const std::set<std::string>& flags);

/// One index, or the first and the one after the last.
std::array<int, 2> parse_span(const std::string& flag, const std::string& text);

}  // namespace asterism::apps
