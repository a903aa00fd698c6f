#pragma once

#include <array>
#include <optional>
#include <set>

#include "command_line.hpp"

namespace asterism::apps {

/// `least` to `most` numbers between commas. One word, so that a minus sign cannot start a flag.
std::vector<double> parse_list(const std::string& flag, const std::string& text, std::size_t least,
                               std::size_t most);

std::vector<int> parse_whole_list(const std::string& flag, const std::string& text,
                                  std::size_t least, std::size_t most);

/// An option that takes two numbers with a comma between them.
template <class T>
CLI::Option* add_pair(CLI::App& app, const std::string& names,
                      std::optional<std::array<T, 2>>& pair, const std::string& help) {
  const std::string flag = names.substr(names.rfind("--"));
  return app.add_option_function<std::string>(
      names,
      [&pair, flag](const std::string& text) {
        if constexpr (std::is_integral_v<T>) {
          const std::vector<int> values = parse_whole_list(flag, text, 2, 2);
          pair = {values[0], values[1]};
        } else {
          const std::vector<double> values = parse_list(flag, text, 2, 2);
          pair = {values[0], values[1]};
        }
      },
      help);
}

/// The peers write the pairs of these flags as two words. Puts the comma between them.
Arguments join_pairs(Arguments words, const std::set<std::string>& flags);

/// An option that takes one index, or the first and the one after the last.
CLI::Option* add_span(CLI::App& app, const std::string& flag,
                      std::optional<std::array<int, 2>>& span, const std::string& help);

}  // namespace asterism::apps
