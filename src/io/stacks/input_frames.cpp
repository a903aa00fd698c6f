#include "io/stacks/input_frames.hpp"

namespace asterism::io {
namespace {

class InputFrames final : public Frames {
 public:
  InputFrames(Description description, std::shared_ptr<const Frames> frames,
              std::vector<std::shared_ptr<const Frames>> masks)
      : Frames(std::move(description)), frames_(std::move(frames)), masks_(std::move(masks)) {}

  void read(int frame, int first_row, const PixelBuffer& pixels) const override {
    frames_->read(frame, first_row, pixels);
    if (masks_.empty()) return;
    std::vector<std::uint8_t> mask(pixels.count);
    for (const auto& images : masks_) add_to_mask(*images, frame, first_row, true, mask);
    auto* values = static_cast<float*>(pixels.data);
    for (std::size_t i = 0; i < mask.size(); ++i)
      values[i] = mask[i] != 0 ? masked_pixel : values[i];
  }

  void require(int frame) const override { frames_->require(frame); }

  [[nodiscard]] ChunkReader find_chunk(int frame) const override {
    return frames_->find_chunk(frame);
  }

  [[nodiscard]] std::optional<std::string> header_value(int frame,
                                                        std::string_view key) const override {
    return frames_->header_value(frame, key);
  }

  [[nodiscard]] std::string name_of(int frame) const override { return frames_->name_of(frame); }

 private:
  std::shared_ptr<const Frames> frames_;
  std::vector<std::shared_ptr<const Frames>> masks_;
};

}  // namespace

std::shared_ptr<const Frames> as_one_input(const Hdf5Name& name,
                                           std::shared_ptr<const Frames> frames,
                                           const NexusDetector& detector) {
  Frames::Description about = frames->about;
  if (!detector.frame_masks.empty()) {
    about.type = PixelType::float32;
    about.packing.reset();
  }
  for (Origin& origin : about.origins) {
    origin.file = name.file;
    origin.path = name.path;
    origin.first_in_input = origin.frames.first;
    origin.frames_in_input = about.count;
    origin.notes = detector.notes;
    if (!detector.frame_masks.empty()) origin.type = about.type;
  }
  return std::make_shared<InputFrames>(std::move(about), std::move(frames), detector.frame_masks);
}

}  // namespace asterism::io
