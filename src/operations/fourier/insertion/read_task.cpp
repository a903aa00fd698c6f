#include "operations/fourier/insertion/read_task.hpp"

#include <algorithm>

#include "codelets/fourier/spectra/levels.hpp"
#include "cryo/particles/recentre.hpp"
#include "cryo/particles/stacks.hpp"

namespace asterism::fourier {

void ReadImagesTask::run(const runtime::CpuContext& on) const {
  constexpr std::size_t pixels_per_claim = 65536;
  const std::size_t claim = std::max<std::size_t>(1, pixels_per_claim / pixels_per_image);
  StackReader reader;
  StackReader prefetcher;
  on.team.share(divide_up(particles.size(), claim), [&](std::size_t item) {
    for (std::size_t i = item * claim; i < std::min((item + 1) * claim, particles.size()); ++i) {
      io::ParticleImage particle = particles[i];
      const Stack& stack = data->stacks[particle.stack];
      const std::span pixels(on.arrays[images] + i * pixels_per_image, pixels_per_image);
      const int box = stack.layout.width;
      reader.read(stack, index_of(particle), pixels);
      Levels levels = measure_levels(pixels.data(), box);
      if (!screen->admits(*data, particle, pixels, levels.deviation)) {
        std::ranges::fill(pixels, 0.0F);
        particle.weight = levels.background = 0;
      }
      if (particle.flip) mirror_image(pixels, box);
      if (sampling->shifts_pixels()) shift_image(pixels, box, particle.shift_x, particle.shift_y);
      sampling->describe(particle, levels.background, static_cast<int>(i), on.arrays[filters],
                         on.arrays[views], on.arrays[surfaces]);
      if (i < upcoming.size())
        prefetcher.prefetch(data->stacks[upcoming[i].stack], index_of(upcoming[i]));
    }
  });
}

}  // namespace asterism::fourier
