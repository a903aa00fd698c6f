#include "fourier/read_task.hpp"

#include <algorithm>
#include <optional>

#include "fourier/recentre.hpp"
#include "io/array_frames.hpp"
#include "runtime/fail.hpp"

namespace asterism::fourier {
namespace {

std::uint64_t index_of(const io::Particle& particle) { return std::max(particle.image, 1U) - 1; }

// Keeps one stack open at a time: there may be more stacks than file descriptors.
class StackReader {
 public:
  explicit StackReader(const Dataset& data) : data_(data) {}

  void read(const io::Particle& particle, std::span<float> pixels) {
    const Stack& stack = data_.stacks[particle.stack];
    if (stack.memory != nullptr) {
      return io::read_array(stack.memory, stack.layout.type, index_of(particle) * pixels.size(),
                            io::PixelBuffer::of(pixels));
    }
    io::read_image(open(particle), stack.layout, index_of(particle), pixels);
    if (const auto bad = io::find_non_finite(pixels)) {
      const auto width = static_cast<std::size_t>(stack.layout.width);
      fail_input("{}: image {} of {} holds {} at x = {}, y = {}; expected finite pixels",
                 data_.place_of(particle), index_of(particle) + 1, stack.path.string(),
                 pixels[*bad], *bad % width, *bad / width);
    }
  }

  void prefetch(const io::Particle& particle) {
    const Stack& stack = data_.stacks[particle.stack];
    if (stack.memory != nullptr) return;
    open(particle).prefetch(stack.layout.offset_of(index_of(particle)), stack.layout.image_bytes());
  }

 private:
  const io::InputFile& open(const io::Particle& particle) {
    if (!file_ || number_ != particle.stack) file_.emplace(data_.stacks[particle.stack].path);
    number_ = particle.stack;
    return *file_;
  }

  const Dataset& data_;
  std::optional<io::InputFile> file_;
  std::uint32_t number_ = 0;
};

}  // namespace

void ReadTask::run(const runtime::CpuContext& on) const {
  constexpr std::size_t pixels_per_claim = 65536;
  const std::size_t claim = std::max<std::size_t>(1, pixels_per_claim / pixels_per_image);
  StackReader reader(*data);
  StackReader prefetcher(*data);
  on.team.share(divide_up(particles.size(), claim), [&](std::size_t item) {
    for (std::size_t i = item * claim; i < std::min((item + 1) * claim, particles.size()); ++i) {
      const io::Particle& particle = particles[i];
      const std::span pixels(on.arrays[images] + i * pixels_per_image, pixels_per_image);
      const int box = data->stacks[particle.stack].layout.width;
      reader.read(particle, pixels);
      if (particle.flip) mirror_image(pixels, box);
      if (sampling->shifts_pixels()) shift_image(pixels, box, particle.shift_x, particle.shift_y);
      sampling->describe(particle, static_cast<int>(i), on.arrays[filters], on.arrays[views],
                         on.arrays[surfaces]);
      if (i < upcoming.size()) prefetcher.prefetch(upcoming[i]);
    }
  });
}

}  // namespace asterism::fourier
