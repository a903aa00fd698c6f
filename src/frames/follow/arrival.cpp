#include "frames/follow/arrival.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>

namespace asterism::frames {
namespace {

/// A reader that tells where frames hold something other than the fill value.
class DataFinder {
 public:
  DataFinder(const io::Frames& frames, float fill) : frames_(frames), fill_(fill) {}

  /// It reads only two rows, and so is quick where those can be read alone.
  bool has_data_near_corners(int frame) {
    if (frames_.about.rows_per_chunk >= height_ && !frames_.about.packing) return false;
    const std::size_t near = (width_ + 15) / 16;
    return std::ranges::all_of(std::array{height_ - 1, 0}, [&](int row) {
      read(frame, row, 1);
      return has_data(0, near, 1) && has_data(width_ - near, near, 1);
    });
  }

  bool has_any_data(int frame) {
    read(frame, 0, height_);
    return has_data(0, values_.size(), 1);
  }

  /// Of the frame that has_any_data() was last asked for.
  [[nodiscard]] bool has_data_on_edges() const {
    const auto rows = static_cast<std::size_t>(height_);
    return has_data(0, width_, 1) && has_data(values_.size() - width_, width_, 1) &&
           has_data(0, rows, width_) && has_data(width_ - 1, rows, width_);
  }

 private:
  void read(int frame, int first_row, int rows) {
    values_.resize(frames_.pixels_in(rows));
    frames_.read(frame, first_row, io::PixelBuffer::of(values_));
  }

  [[nodiscard]] bool has_data(std::size_t first, std::size_t count, std::size_t step) const {
    for (std::size_t i = 0; i < count; ++i) {
      const float value = values_[first + i * step];
      if (std::isnan(fill_) ? !std::isnan(value) : value != fill_) return true;
    }
    return false;
  }

  const io::Frames& frames_;
  float fill_;
  int height_ = frames_.about.height;
  std::size_t width_ = static_cast<std::size_t>(frames_.about.width);
  std::vector<float> values_;
};

}  // namespace

int count_whole_frames(const io::Frames& frames, const WritingOrder& order) {
  DataFinder finder(frames, order.fill);
  // A long run of blank frames is storage that was allocated beforehand.
  const int most_doubtful = order.is_in_order ? 16 : 0;
  int whole = order.certain;
  for (int frame = whole; frame < frames.about.count && frame - whole <= most_doubtful; ++frame) {
    if (finder.has_data_near_corners(frame)) {
      whole = frame + 1;
    } else if (finder.has_any_data(frame)) {
      whole = frame + (finder.has_data_on_edges() ? 1 : 0);
    }
  }
  return whole;
}

int count_without_blank_end(const io::Frames& frames, float fill) {
  DataFinder finder(frames, fill);
  int count = frames.about.count;
  while (count > 0 && !finder.has_any_data(count - 1)) --count;
  return count;
}

bool has_settled(const std::filesystem::path& file, Ending ending) {
  std::error_code absent;
  const auto changed = std::filesystem::last_write_time(file, absent);
  return ending == Ending::quiet ||
         (!absent && std::chrono::file_clock::now() - changed > std::chrono::seconds(1));
}

}  // namespace asterism::frames
