#include "io/distortion/offsets.hpp"

#include "base/fail.hpp"
#include "io/stacks/joined_frames.hpp"

namespace asterism::io {

PixelOffsets read_offsets(const std::array<std::filesystem::path, 2>& files,
                          std::array<int, 2> shape) {
  PixelOffsets offsets{shape, {}};
  for (std::size_t axis = 0; axis < 2; ++axis) {
    const std::string name = files[axis];
    const FrameSet image = FrameSet::all_of(open_image_files(name, {name}, {Content::frames}));
    const Frames::Description& about = image.frames->about;
    if (about.count != 1 || std::array{about.height, about.width} != shape) {
      fail_input("{} has {} x {} x {} offsets (images x rows x columns); expected 1 x {} x {}",
                 name, about.count, about.height, about.width, shape[0], shape[1]);
    }
    offsets.hundredths[axis].resize(image.frames->pixels());
    image.read_finite(0, offsets.hundredths[axis]);
  }
  return offsets;
}

}  // namespace asterism::io
