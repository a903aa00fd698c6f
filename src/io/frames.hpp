#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "io/image_layout.hpp"
#include "io/lz4_block.hpp"

namespace asterism::io {

struct Packing {
  /// Of the chunks' blocks before compression, which may differ from file to file.
  std::size_t shortest_block;
  std::size_t longest_block;
  /// For each frame.
  std::vector<std::uint32_t> stored_bytes;
};

/// Reads a frame as it is stored, from any thread. Returns its blocks, or none if it is damaged.
using ChunkReader = std::function<std::vector<Lz4Block>(std::span<std::byte> chunk)>;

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
    /// Set if every frame is one chunk that another device can decode.
    std::optional<Packing> packing{};
    /// False if this object takes up no file descriptor.
    bool holds_files = true;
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

  /// With a `packing`: finds where a frame is stored. That takes a library's lock, for which
  /// readers would queue, so one thread does it for all.
  [[nodiscard]] virtual ChunkReader find_chunk(int frame) const;

  /// The value of a key, motor or counter in the frame's own header, in any letter case.
  [[nodiscard]] virtual std::optional<std::string> header_value(int /*frame*/,
                                                                std::string_view /*key*/) const {
    return std::nullopt;
  }

  /// For messages: which frame of which file this is.
  [[nodiscard]] virtual std::string name_of(int frame) const;

  [[noreturn]] void fail_damaged(int frame) const;

  [[nodiscard]] std::size_t pixels() const {
    return static_cast<std::size_t>(about.width) * static_cast<std::size_t>(about.height);
  }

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
