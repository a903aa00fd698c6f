#pragma once

#include <fmt/format.h>

#include <utility>

#include "asterism/runtime.hpp"

namespace asterism {

template <class... Args>
void log(const RunOptions& run, LogLevel level, fmt::format_string<Args...> format,
         Args&&... args) {
  if (run.log) run.log(level, fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace asterism
