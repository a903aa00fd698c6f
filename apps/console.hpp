#pragma once

#include <chrono>
#include <map>
#include <string_view>

#include "asterism/runtime.hpp"

namespace asterism::apps {

/// The words of one command for the options that the library's messages mark.
struct FlagNames {
  [[nodiscard]] std::string put_into(std::string_view message) const;

  /// By mark.
  std::map<std::string, std::string, std::less<>> words;
  /// By flag, for the reference: its member and its range.
  std::map<const void*, std::pair<std::string, std::string>> members;
};

/// Messages and progress on standard error: a bar on a terminal, a line now and then in a log.
class Console {
 public:
  bool quiet = false;
  bool verbose = false;
  /// Those of the command that runs.
  const FlagNames* names = nullptr;

  Console() = default;
  ~Console() { clear_bar(); }
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;

  [[nodiscard]] std::string with_flags(std::string_view message) const {
    return names != nullptr ? names->put_into(message) : std::string(message);
  }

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
