#include "io/stacks/oriented_frames.hpp"

#include <algorithm>

namespace asterism::io {
namespace {

Frames::Description reshaped(Frames::Description about, int width, int height, int count,
                             int rows_per_chunk) {
  about.width = width;
  about.height = height;
  about.count = count;
  about.rows_per_chunk = rows_per_chunk;
  about.packing.reset();
  return about;
}

class OrientedFrames final : public Frames {
 public:
  OrientedFrames(std::shared_ptr<const Frames> source, const Orientation& orientation)
      : Frames(describe(source->about, orientation)), source_(std::move(source)), o_(orientation) {}

  void read(int frame, int first_row, const PixelBuffer& pixels) const override {
    with_exact_type(pixels.type,
                    [&]<class Pixel>(Pixel) { read_as<Pixel>(frame, first_row, pixels); });
  }

  [[nodiscard]] std::optional<StridedImages> in_memory() const override {
    std::optional<StridedImages> images = source_->in_memory();
    if (!images) return images;
    if (o_.transposes) {
      std::swap(images->width, images->height);
      std::swap(images->column_stride, images->row_stride);
    }
    const auto reverse = [&](int side, std::int64_t& stride) {
      images->data += (side - 1) * stride;
      stride = -stride;
    };
    if (o_.reverses_columns) reverse(images->width, images->column_stride);
    if (o_.reverses_rows) reverse(images->height, images->row_stride);
    return images;
  }

  void require(int frame) const override { source_->require(frame); }
  [[nodiscard]] std::string name_of(int frame) const override { return source_->name_of(frame); }

 private:
  static Description describe(const Description& about, const Orientation& orientation) {
    if (orientation.transposes)
      return reshaped(about, about.height, about.width, about.count, about.width);
    return reshaped(about, about.width, about.height, about.count, about.rows_per_chunk);
  }

  template <class Pixel>
  void read_as(int frame, int first_row, const PixelBuffer& pixels) const {
    const std::ptrdiff_t width = about.width;
    const auto rows = static_cast<int>(pixels.count / static_cast<std::size_t>(width));
    const int first = o_.reverses_rows ? about.height - first_row - rows : first_row;
    auto* out = static_cast<Pixel*>(pixels.data);
    if (o_.transposes) {
      std::vector<Pixel> whole(source_->pixels());
      source_->read(frame, 0, {pixels.type, whole.data(), whole.size()});
      constexpr std::ptrdiff_t tile = 32;
      for (std::ptrdiff_t left = 0; left < width; left += tile) {
        for (int row = 0; row < rows; ++row) {
          for (std::ptrdiff_t x = left; x < std::min(left + tile, width); ++x)
            out[row * width + x] = whole[static_cast<std::size_t>(x * about.height + first + row)];
        }
      }
    } else {
      source_->read(frame, first, pixels);
    }
    for (int row = 0; o_.reverses_rows && row < rows / 2; ++row)
      std::swap_ranges(out + row * width, out + (row + 1) * width, out + (rows - 1 - row) * width);
    for (int row = 0; o_.reverses_columns && row < rows; ++row)
      std::reverse(out + row * width, out + (row + 1) * width);
  }

  std::shared_ptr<const Frames> source_;
  Orientation o_;
};

class SwappedFrames final : public Frames {
 public:
  explicit SwappedFrames(std::shared_ptr<const Frames> source)
      : Frames(reshaped(source->about, source->about.width, source->about.count,
                        source->about.height, 1)),
        source_(std::move(source)) {
    for (int page = 0; page < about.height; ++page) source_->require(page);
  }

  void read(int frame, int first_row, const PixelBuffer& pixels) const override {
    const auto width = static_cast<std::size_t>(about.width);
    for (std::size_t row = 0; row < pixels.count / width; ++row)
      source_->read(first_row + static_cast<int>(row), frame, pixels.part(row * width, width));
  }

  [[nodiscard]] std::optional<StridedImages> in_memory() const override {
    const std::optional<StridedImages> images = source_->in_memory();
    if (!images || images->has_groups()) return std::nullopt;
    return images->with_images_and_rows_swapped();
  }

 private:
  std::shared_ptr<const Frames> source_;
};

}  // namespace

std::shared_ptr<const Frames> orient_frames(std::shared_ptr<const Frames> frames,
                                            const Orientation& orientation) {
  if (!orientation.transposes && !orientation.reverses_columns && !orientation.reverses_rows)
    return frames;
  return std::make_shared<OrientedFrames>(std::move(frames), orientation);
}

std::shared_ptr<const Frames> swap_frames_and_rows(std::shared_ptr<const Frames> frames) {
  return std::make_shared<SwappedFrames>(std::move(frames));
}

}  // namespace asterism::io
