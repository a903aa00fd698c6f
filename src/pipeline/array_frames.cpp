#include "pipeline/array_frames.hpp"

#include "base/fail.hpp"

namespace asterism::pipeline {
namespace {

class ArrayFrames final : public io::Frames {
 public:
  ArrayFrames(const io::StridedImages& images, std::string name)
      : Frames({.name = std::move(name),
                .width = images.width,
                .height = images.height,
                .count = images.count,
                .type = images.type,
                .holds_files = false}) {
    if (images.data != nullptr) images_ = images;
  }

  void read(int frame, int first_row, const io::PixelBuffer& pixels) const override {
    read_rows(images_.value(), frame, first_row, pixels);
  }

  [[nodiscard]] std::optional<io::StridedImages> in_memory() const override { return images_; }

 private:
  std::optional<io::StridedImages> images_;
};

}  // namespace

std::shared_ptr<const io::Frames> frames_of(io::StridedImages images, std::string name, int first) {
  images.first_image -= first;
  images.count += first;
  return std::make_shared<ArrayFrames>(images, std::move(name));
}

std::shared_ptr<const io::Frames> frames_of(const Input& input) {
  return frames_of(images_of(input.array.value(), input.name), input.name);
}

std::shared_ptr<const io::Frames> placeholder_frames(const StreamShape& stream) {
  const auto [width, height, element] = stream.image;
  if (std::min({width, height, stream.count}) < 1) {
    fail_input("the stream has {} images of {} x {}; expected positive numbers", stream.count,
               width, height);
  }
  return frames_of({nullptr, pixel_type_of(element), width, height, stream.count, 0, 0, 0},
                   "the stream");
}

io::StridedImages images_of_batch(const Array& batch, const StreamShape& stream) {
  const io::StridedImages found = images_of(batch, "the batch");
  const auto [width, height, element] = stream.image;
  if (found.width != width || found.height != height || found.type != pixel_type_of(element)) {
    fail_input("the batch has images of {} x {} in {}; expected {} x {} in {}", found.width,
               found.height, name_of(found.type), width, height, name_of(pixel_type_of(element)));
  }
  return found;
}

}  // namespace asterism::pipeline
