#include "scan/slice_title.hpp"

#include <cstdlib>

#include "base/fail.hpp"
#include "base/log.hpp"
#include "io/core/text.hpp"
#include "io/stacks/oriented_frames.hpp"
#include "io/stacks/stack_header.hpp"

namespace asterism::scan {

std::optional<double> number_after(std::string_view key, std::string_view title, std::size_t from) {
  const std::size_t at = title.find(key, from);
  if (at == std::string_view::npos) return std::nullopt;
  const std::size_t first = at + key.size();
  return io::to_number(title.substr(first, title.find_first_of(" ,;", first) - first));
}

SliceTitle::SliceTitle(std::string_view option, const Input& input, const io::FrameSet& slices)
    : name_(fmt::format("{} {}", option, input.name)),
      text_(input.array ? "" : io::read_title(slices.frames->about.files[0])) {}

io::FrameSet SliceTitle::prepare(io::FrameSet slices, bool is_backprojects_order,
                                 const RunOptions& run) const {
  if (value_of(" window=") && value_of("Asterism"))
    fail_input("{} holds the grey levels of `format.type`; expected float32 slices", name_);
  const std::optional<std::int64_t> is_flipped =
      value_of(" backproject:") || value_of(" solve:") ? 1 : value_of("flip_rows=");
  if (is_flipped && (*is_flipped != 0) != is_backprojects_order) {
    log(run, LogLevel::info, "{} was written with its rows in the other order, and is flipped",
        name_);
    slices.frames = io::orient_frames(slices.frames, {.reverses_rows = true});
  }
  return slices;
}

std::optional<std::int64_t> SliceTitle::value_of(std::string_view key) const {
  const std::size_t at = text_.find(key);
  if (at == std::string::npos) return std::nullopt;
  return std::max(0LL, std::strtoll(&text_[at + key.size()], nullptr, 10));
}

std::optional<double> SliceTitle::real_of(std::string_view key, std::size_t from) const {
  return value_of("Asterism") ? number_after(key, text_, from) : std::nullopt;
}

bool SliceTitle::is_per_metre() const { return value_of("attenuation per metre").has_value(); }

std::optional<GridAxis> SliceTitle::axis(std::string_view name) const {
  const std::string key = fmt::format(" {} from ", name);
  const std::optional<double> from = real_of(key);
  const std::optional<double> step = real_of(" by ", text_.find(key));
  return from && step ? std::optional(GridAxis{*from, *step, 0}) : std::nullopt;
}

std::optional<double> SliceTitle::voxel_size() const { return real_of(" voxels of "); }

}  // namespace asterism::scan
