#pragma once

#include <fmt/format.h>

#include <utility>

#include "asterism/runtime.hpp"

namespace asterism {

/// Throws InputError in place of a warning if the run is strict.
template <class... Args>
void log(const RunOptions& run, LogLevel level, fmt::format_string<Args...> format,
         Args&&... args) {
  if (level == LogLevel::warning && run.strict)
    throw InputError(fmt::format(format, std::forward<Args>(args)...) +
                     " (`strict` makes this warning an error)");
  if (run.log) run.log(level, fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace asterism
