#pragma once

#include <optional>
#include <string_view>

#include "asterism/option_table.hpp"
#include "base/fail.hpp"

// Checks on values, whose messages name what is wrong.

namespace asterism {

inline constexpr double unbounded = ValueRange::unbounded;

inline void check_range(std::string_view name, double value, double least, double most) {
  if (value >= least && value <= most) return;
  if (most == unbounded) fail_input("{} is {}; expected at least {}", name, value, least);
  fail_input("{} is {}; expected {} to {}", name, value, least, most);
}

template <class T>
void check_range(std::string_view name, const std::optional<T>& value, double least, double most) {
  if (value) check_range(name, *value, least, most);
}

inline void refuse_if(bool conflict, std::string_view problem) {
  if (conflict) fail_input("{}", problem);
}

}  // namespace asterism
