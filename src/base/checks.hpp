#pragma once

#include <optional>
#include <string_view>

#include "base/fail.hpp"

// Checks on options, whose messages name the flag.

namespace asterism {

inline constexpr double unbounded = 1e9;

inline void check_range(std::string_view flag, double value, double least, double most) {
  if (value >= least && value <= most) return;
  if (most == unbounded) fail_input("{} is {}; expected at least {}", flag, value, least);
  fail_input("{} is {}; expected {} to {}", flag, value, least, most);
}

template <class T>
void check_range(std::string_view flag, const std::optional<T>& value, double least, double most) {
  if (value) check_range(flag, *value, least, most);
}

inline void refuse_if(bool conflict, std::string_view problem) {
  if (conflict) fail_input("{}", problem);
}

}  // namespace asterism
