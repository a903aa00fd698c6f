#pragma once

#include <fmt/format.h>

#include <string>
#include <utility>

#include "asterism/error.hpp"

namespace asterism {

template <class... Args>
[[noreturn]] void fail_input(fmt::format_string<Args...> format, Args&&... args) {
  throw InputError(fmt::format(format, std::forward<Args>(args)...));
}

template <class... Args>
[[noreturn]] void fail_run(fmt::format_string<Args...> format, Args&&... args) {
  throw RunError(fmt::format(format, std::forward<Args>(args)...));
}

/// A size for messages, such as "1.5 GiB".
inline std::string describe_bytes(double bytes) {
  constexpr double mebibyte = 1 << 20;
  return bytes < 1024 * mebibyte ? fmt::format("{:.0f} MiB", bytes / mebibyte)
                                 : fmt::format("{:.1f} GiB", bytes / (1024 * mebibyte));
}

}  // namespace asterism
