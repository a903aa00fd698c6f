#include "frames/monitor.hpp"

#include <algorithm>

#include "base/fail.hpp"
#include "base/log.hpp"

namespace asterism::frames {
namespace {

bool is_unlit(double monitor) { return monitor <= 0; }

}  // namespace

std::vector<double> read_monitors(const Source& source, const Input& monitor,
                                  const UnlitFrames& words, const RunOptions& run) {
  std::vector<double> monitors(static_cast<std::size_t>(source.count), 1);
  if (!monitor.empty())
    monitors = read_frame_values(source, "`monitor`", monitor, read_number_file);
  const auto count = std::ranges::count_if(monitors, is_unlit);
  if (count == 0) return monitors;
  const auto first = std::ranges::find_if(monitors, is_unlit);
  const std::string found = fmt::format(
      "`monitor` {} is {} for {}", monitor.name, *first,
      source.frames->name_of(source.first + static_cast<int>(first - monitors.begin())));
  if (count == source.count && count > 1 && !source.series.is_followed())
    fail_input("{}; expected more than zero for at least one frame", found);
  if (count == 1) {
    log(run, LogLevel::warning, "{}, {}", found, words.one);
  } else {
    log(run, LogLevel::warning, "{} and not above zero for {} more, {}", found, count - 1,
        words.several);
  }
  std::ranges::replace_if(monitors, is_unlit, 0);
  return monitors;
}

std::vector<double> check_monitors(std::vector<double> monitors, std::size_t frames,
                                   const UnlitFrames& words, const RunOptions& run) {
  if (monitors.empty()) monitors.assign(frames, 1);
  if (monitors.size() != frames)
    fail_input("the monitor has {} values; expected one for each of {} frames", monitors.size(),
               frames);
  for (const double value : monitors) {
    if (!std::isfinite(value)) fail_input("the monitor is {}; expected a finite number", value);
  }
  if (std::ranges::any_of(monitors, is_unlit))
    log(run, LogLevel::warning, "a frame whose monitor is not above zero {}", words.in_stream);
  std::ranges::replace_if(monitors, is_unlit, 0);
  return monitors;
}

}  // namespace asterism::frames
