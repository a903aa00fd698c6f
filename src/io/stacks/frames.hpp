#pragma once

#include <array>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/span.hpp"
#include "io/codecs/lz4_block.hpp"
#include "io/core/image_layout.hpp"
#include "io/core/strided_images.hpp"

namespace asterism::io {

/// A series has at most this many frames, and a diffraction frame this many pixels.
inline constexpr int most_frames = 1 << 24;
inline constexpr std::size_t most_pixels = std::size_t{1} << 28U;

/// The sizes of frames that are stored as one LZ4 chunk each.
struct Packing {
  /// Of the chunks' blocks before compression, which may differ from file to file.
  std::size_t shortest_block;
  std::size_t longest_block;
  /// For each frame.
  std::vector<std::uint32_t> stored_bytes;
};

/// Reads a frame as it is stored, from any thread. Returns its blocks, or none if it is damaged.
using ChunkReader = std::function<std::vector<Lz4Block>(std::span<std::byte> chunk)>;

/// The purpose for which images are read, which decides what a file may hold.
enum class Content {
  /// A stack of one pixel type, with three axes at most.
  views,
  /// Diffraction frames. Their files may differ in type, and may have more axes.
  frames,
  /// As frames, but what was never written is the fill value, as in a mask saved sparsely.
  mask
};

/// A file's notes on the values of its frames.
struct FrameNotes {
  /// It is from a Pilatus or an Eiger, which write markers in place of bad pixels.
  bool is_dectris = false;
  /// Its bad pixels are NaN already, and its other values are differences.
  bool is_screened = false;
  /// The least and the greatest value that stands for a bad pixel.
  std::optional<std::array<double, 2>> dummy{};
  /// The least value that is saturated, and the least that is valid.
  std::optional<double> saturation{};
  std::optional<double> underload{};
  /// In metres.
  std::optional<double> wavelength{};

  bool operator==(const FrameNotes&) const = default;
};

/// Frames of a series that come from one input, and have the same type and notes.
struct Origin {
  std::filesystem::path file;
  /// In the series.
  Span frames;
  /// The type of their values in the file, and that in which they are to be read.
  PixelType stored;
  PixelType type;
  FrameNotes notes{};
  /// The number of the first in its input, and how many that has.
  int first_in_input = 0;
  int frames_in_input = frames.count;
  /// If the input was named as "file.h5::/path".
  std::string path{};

  /// Of the input.
  [[nodiscard]] std::string name() const {
    return path.empty() ? file.string() : file.string() + "::" + path;
  }
  /// In the input, of a frame of the series.
  [[nodiscard]] int number_of(int frame) const { return first_in_input + frame - frames.first; }
};

/// A series of detector images of one shape, of which any thread may read any rows.
class Frames {
 public:
  struct Description {
    /// For messages.
    std::string name;
    int width = 0;
    int height = 0;
    int count = 0;
    /// It holds the values of all the frames.
    PixelType type = PixelType::float32;
    /// Reading fewer rows than these costs as much, because they are compressed together.
    int rows_per_chunk = 1;
    std::vector<std::filesystem::path> files;
    /// Set if every frame is one chunk that another device can decode.
    std::optional<Packing> packing{};
    /// False if this object takes up no file descriptor.
    bool holds_files = true;
    /// In order. If none is given, all frames come from the first file, which has no notes.
    std::vector<Origin> origins{};

    /// The last one for a frame beyond the end.
    [[nodiscard]] const Origin& origin_of(int frame) const;
    /// Says that all frames come from the first file, which has these notes.
    Description&& with_notes(const FrameNotes& notes) &&;
    /// Adds the next frame of the first file to the origins.
    void add_frame(PixelType stored, const FrameNotes& notes);
  };

  /// Refuses shapes that are empty or too large.
  explicit Frames(Description description);
  virtual ~Frames() = default;
  Frames(const Frames&) = delete;
  Frames& operator=(const Frames&) = delete;

  /// Fills the buffer with whole rows.
  virtual void read(int frame, int first_row, const PixelBuffer& pixels) const = 0;

  /// Set if the frames are an array of the caller's, which tasks can read where it lies.
  [[nodiscard]] virtual std::optional<StridedImages> in_memory() const { return std::nullopt; }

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

  [[nodiscard]] std::size_t pixels() const { return pixels_in(about.height); }
  [[nodiscard]] std::size_t pixels_in(int rows) const {
    return static_cast<std::size_t>(about.width) * static_cast<std::size_t>(rows);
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
  /// Refuses the set if any of its frames has no data.
  void require_all() const {
    for (const int number : numbers) frames->require(number);
  }
  /// A whole image. Refuses values that are not finite.
  void read_finite(int i, std::span<float> values) const;
};

}  // namespace asterism::io
