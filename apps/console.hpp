#pragma once

#include <chrono>
#include <string_view>

#include "asterism/runtime.hpp"

namespace asterism::apps {

/// Messages and progress on standard error: a bar on a terminal, a line now and then in a log.
class Console {
 public:
  bool quiet = false;
  bool verbose = false;

  Console() = default;
  ~Console() { clear_bar(); }
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;

  void log(LogLevel level, std::string_view text);
  void progress(const Progress& progress);

  /// Points the callbacks at this console.
  void attach(RunOptions& run);

 private:
  using Clock = std::chrono::steady_clock;

  void clear_bar();

  bool bar_shown_ = false;
  Clock::time_point start_;
  Clock::time_point last_shown_;
};

}  // namespace asterism::apps
