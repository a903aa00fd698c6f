#include "frames/follow/arrival.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>

namespace asterism::frames {

int count_whole_frames(const io::Frames& frames, int certain, float fill) {
  const int height = frames.about.height;
  const auto width = static_cast<std::size_t>(frames.about.width);
  const auto has_data = [&](std::span<const float> values) {
    return std::ranges::any_of(
        values, [&](float value) { return std::isnan(fill) ? !std::isnan(value) : value != fill; });
  };
  std::vector<float> values;
  const auto read = [&](int frame, int first_row, int rows) {
    values.resize(frames.pixels_in(rows));
    frames.read(frame, first_row, io::PixelBuffer::of(values));
    return std::span<const float>(values);
  };
  // A long run of blank frames is storage that was allocated beforehand.
  constexpr int most_blank = 16;
  int whole = certain;
  for (int frame = certain; frame < frames.about.count && frame - whole <= most_blank; ++frame) {
    if (frames.about.rows_per_chunk < height || frames.about.packing) {
      if (has_data(read(frame, height - 1, 1)) && has_data(read(frame, 0, 1))) {
        whole = frame + 1;
        continue;
      }
    }
    const std::span<const float> all = read(frame, 0, height);
    if (has_data(all)) whole = frame + (has_data(all.first(width)) && has_data(all.last(width)));
  }
  return whole;
}

bool has_settled(const std::filesystem::path& file, Ending ending) {
  std::error_code absent;
  const auto changed = std::filesystem::last_write_time(file, absent);
  return ending == Ending::quiet ||
         (!absent && std::chrono::file_clock::now() - changed > std::chrono::seconds(1));
}

}  // namespace asterism::frames
