#include "console.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cstdio>
#include <string>

#include "signals.hpp"

namespace asterism::apps {

// A value without words of its own follows its member's flag, with hyphens.
std::string FlagNames::put_into(std::string_view message) const {
  return rename_options(message, [&](std::string_view mark) -> std::optional<std::string> {
    if (const auto whole = words.find(mark); whole != words.end()) return whole->second;
    const std::size_t equals = mark.find(" = ");
    const auto member = words.find(mark.substr(0, equals));
    if (member == words.end()) return std::nullopt;
    std::string value(mark.substr(equals + 3));
    std::ranges::replace(value, '_', '-');
    return member->second + " " + value;
  });
}

void Console::log(LogLevel level, std::string_view text) {
  if ((level == LogLevel::detail && !verbose) || (level != LogLevel::warning && quiet)) return;
  clear_bar();
  std::fputs(fmt::format("{}{}\n", level == LogLevel::warning ? "warning: " : "", with_flags(text))
                 .c_str(),
             stderr);
}

void Console::progress(const Progress& progress) {
  using std::chrono::milliseconds;
  const Clock::time_point now = Clock::now();
  if (progress.done == 0 || start_ == Clock::time_point()) start_ = last_shown_ = now;
  const bool on_terminal = isatty(STDERR_FILENO) != 0;
  const bool has_bar = on_terminal && progress.total > 0;
  if (quiet || now - last_shown_ < (has_bar ? milliseconds(100) : milliseconds(10000))) return;
  last_shown_ = now;
  if (progress.total == 0)
    return log(LogLevel::info, fmt::format("{} {} so far", progress.done, progress.unit));

  const double share = static_cast<double>(progress.done) / static_cast<double>(progress.total);
  const double seconds = std::chrono::duration<double>(now - start_).count();
  const double rate = static_cast<double>(progress.done) / seconds;
  const std::string text = fmt::format("{:3.0f}%  {} of {} {}, {:.{}f}/s, {:.0f} s left",
                                       100 * share, progress.done, progress.total, progress.unit,
                                       rate, rate < 10 ? 2 : 0, seconds * (1 - share) / share);
  if (!has_bar) return log(LogLevel::info, text);
  constexpr int width = 20;
  const std::string filled(static_cast<std::size_t>(width * share), '#');
  std::fputs(fmt::format("\r[{:{}}] {}\033[K", filled, width, text).c_str(), stderr);
  bar_shown_ = true;
}

void Console::attach(RunOptions& run) {
  run.log = [this](LogLevel level, std::string_view text) { log(level, text); };
  run.progress = [this](const Progress& state) { progress(state); };
  run.cancel = is_interrupted;
}

void Console::clear_bar() {
  if (bar_shown_) std::fputs("\r\033[K", stderr);
  bar_shown_ = false;
}

}  // namespace asterism::apps
