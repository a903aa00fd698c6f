#pragma once

#include "asterism/input.hpp"
#include "io/core/number_table.hpp"
#include "io/stacks/frames.hpp"

namespace asterism::io {

/// Frames in the caller's memory.
class ArrayFrames final : public Frames {
 public:
  explicit ArrayFrames(const Input& input);

  /// An input for frames that are yet to arrive; see show().
  static Input awaited(const ImageShape& shape, int count);

  /// Those that were opened from an array.
  static const ArrayFrames& of(const Frames& frames) {
    return dynamic_cast<const ArrayFrames&>(frames);
  }

  /// How many frames a batch has. Refuses one of another shape or type.
  [[nodiscard]] int count_in(const Array& batch) const;

  /// The batch stands for the frames from `first` on. No task may be reading.
  void show(int first, const Array& batch) const;

  void read(int frame, int first_row, const PixelBuffer& pixels) const override;

 private:
  mutable const void* data_;
  mutable int first_ = 0;
};

/// Refuses an array that is empty or ends within an image.
ImageLayout layout_of(const Array& array, std::string_view name);

/// Fills the buffer from that element on.
void read_array(const void* data, PixelType type, std::size_t first, const PixelBuffer& pixels);

/// Without rounding.
std::vector<double> numbers_in(const Array& array);

/// Those of a text file, or an array's in rows of `per_line`.
std::vector<NumberLine> read_number_lines(const Input& input, std::size_t per_line);

}  // namespace asterism::io
