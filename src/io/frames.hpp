#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "io/image_layout.hpp"

namespace asterism::io {

/// A series of detector images of one shape, of which any thread may read any rows.
class Frames {
 public:
  struct Description {
    /// For messages.
    std::string name;
    int width = 0;
    int height = 0;
    int count = 0;
    PixelType type = PixelType::float32;
    /// Reading fewer rows than these costs as much, because they are compressed together.
    int rows_per_chunk = 1;
    std::vector<std::filesystem::path> files;
  };

  /// Refuses shapes that are empty or too large.
  explicit Frames(Description description);
  virtual ~Frames() = default;
  Frames(const Frames&) = delete;
  Frames& operator=(const Frames&) = delete;

  /// Fills the buffer with whole rows.
  virtual void read(int frame, int first_row, const PixelBuffer& pixels) const = 0;

  /// Throws InputError if the file has a place for this frame but no data in it.
  virtual void require(int /*frame*/) const {}

  const Description about;
};

/// Frames that lie uncompressed and evenly spaced in one file.
std::shared_ptr<Frames> open_plain_frames(std::string name, const std::filesystem::path& path,
                                          const ImageLayout& layout);

/// Some frames of a series.
struct FrameSet {
  std::shared_ptr<const Frames> frames;
  std::vector<int> numbers;

  static FrameSet all_of(std::shared_ptr<const Frames> frames);

  [[nodiscard]] int size() const { return static_cast<int>(numbers.size()); }
  void read(int i, int first_row, const PixelBuffer& pixels) const {
    frames->read(numbers[static_cast<std::size_t>(i)], first_row, pixels);
  }
};

}  // namespace asterism::io
