#pragma once

#include <fmt/format.h>

#include <vector>

namespace asterism {

/// Such as "1 slice" or "2 slices".
template <class Count>
std::string counted(Count count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

/// Rising numbers for a message, such as "3, 10 to 19". A long list is cut short.
inline std::string describe_numbers(const std::vector<int>& numbers) {
  constexpr int most_runs = 8;
  std::string text;
  int runs = 0;
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    if (++runs > most_runs) return text + fmt::format(" and {} more", numbers.size() - i);
    const std::size_t first = i;
    while (i + 1 < numbers.size() && numbers[i + 1] == numbers[i] + 1) ++i;
    text += fmt::format("{}{}", first > 0 ? ", " : "", numbers[first]);
    if (i > first) text += fmt::format(" to {}", numbers[i]);
  }
  return text;
}

}  // namespace asterism
