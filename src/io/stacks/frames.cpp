#include "io/stacks/frames.hpp"

#include <algorithm>
#include <numeric>

#include "base/fail.hpp"
#include "io/images/images.hpp"

namespace asterism::io {
namespace {

class PlainFrames final : public Frames {
 public:
  PlainFrames(std::string name, const std::filesystem::path& path, const ImageLayout& layout)
      : Frames(
            {std::move(name), layout.width, layout.height, layout.count, layout.type, 1, {path}}),
        file_(path),
        layout_(layout) {}

  void read(int frame, int first_row, const PixelBuffer& pixels) const override {
    const std::uint64_t start = layout_.offset_of(static_cast<std::uint64_t>(frame));
    read_pixels(file_, start + pixels_in(first_row) * bytes_of(about.type), layout_.format(),
                pixels);
  }

 private:
  InputFile file_;
  ImageLayout layout_;
};

}  // namespace

const Origin& Frames::Description::origin_of(int frame) const {
  return std::ranges::partition_point(
      origins, [&](const Origin& origin) { return origin.frames.first <= frame; })[-1];
}

Frames::Description&& Frames::Description::with_notes(const FrameNotes& notes) && {
  origins = {
      {files.empty() ? std::filesystem::path(name) : files.front(), {0, count}, type, type, notes}};
  return std::move(*this);
}

void Frames::Description::add_frame(PixelType stored, const FrameNotes& notes) {
  if (origins.empty() || origins.back().stored != stored || origins.back().notes != notes) {
    const int first = origins.empty() ? 0 : origins.back().frames.end();
    origins.push_back({files.front(), {first, 0}, stored, stored, notes, first, count});
  }
  ++origins.back().frames.count;
}

Frames::Frames(Description description)
    : about(description.origins.empty() ? std::move(description).with_notes({})
                                        : std::move(description)) {
  if (std::min({about.width, about.height, about.count}) < 1 ||
      std::max(about.width, about.height) > longest_side || about.count > most_frames) {
    fail_input("{} has {} frames of {} x {}; expected 1 to {} frames with sides of 1 to {}",
               about.name, about.count, about.width, about.height, most_frames, longest_side);
  }
}

ChunkReader Frames::find_chunk(int frame) const {
  fail_run("{} changed while it was being read", name_of(frame));
}

std::string Frames::name_of(int frame) const {
  return about.count > 1 ? fmt::format("frame {} of {}", frame, about.name) : about.name;
}

void Frames::fail_damaged(int frame) const {
  fail_input("{} is damaged: its compressed data do not unpack to {} pixels", name_of(frame),
             pixels());
}

std::shared_ptr<Frames> open_plain_frames(std::string name, const std::filesystem::path& path,
                                          const ImageLayout& layout) {
  return std::make_shared<PlainFrames>(std::move(name), path, layout);
}

void FrameSet::read_finite(int i, std::span<float> values) const {
  read(i, 0, PixelBuffer::of(values));
  if (const auto at = find_non_finite(values)) {
    const auto width = static_cast<std::size_t>(frames->about.width);
    fail_input("{} has {} in image {}, row {}, column {}; expected finite values",
               frames->about.name, values[*at], i, *at / width, *at % width);
  }
}

FrameSet FrameSet::all_of(std::shared_ptr<const Frames> frames) {
  std::vector<int> numbers(static_cast<std::size_t>(frames->about.count));
  std::iota(numbers.begin(), numbers.end(), 0);
  return {std::move(frames), std::move(numbers)};
}

}  // namespace asterism::io
