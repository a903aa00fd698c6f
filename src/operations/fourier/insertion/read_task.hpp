#pragma once

#include <algorithm>
#include <span>

#include "codelets/fourier/spectra/levels.hpp"
#include "cryo/particles/image_screen.hpp"
#include "cryo/particles/recentre.hpp"
#include "cryo/particles/stacks.hpp"
#include "operations/fourier/insertion/sampling.hpp"
#include "runtime/tasks/task.hpp"

namespace asterism::fourier {

/// The task that reads and checks the images of a batch, and works out their views and filters.
struct ReadImagesTask {
  static constexpr runtime::Codelet codelet{
      .name = "fourier_read", .version = 1, .unit = "byte", .has_cuda = false};

  const cryo::Dataset* data;
  const SpectrumSampling* sampling;
  cryo::ImageScreen* screen;
  /// The screen has seen these images before.
  bool is_repeat;
  std::span<const io::ParticleImage> particles;
  /// A later batch, which the operating system can fetch while this one is computed.
  std::span<const io::ParticleImage> upcoming;
  std::size_t pixels_per_image;

  runtime::Ref<Filter> filters;
  runtime::Ref<SliceAxes> views;
  runtime::Ref<Surface> surfaces;
  /// One of these two: the pixels or, for a LoadArrayTask, the images' numbers in their array.
  runtime::Ref<float> images{};
  runtime::Ref<int> pages{};

  [[nodiscard]] std::vector<runtime::Access> accesses() const {
    return {pages.handle != nullptr ? writes(pages) : writes(images), writes(filters),
            writes(views), writes(surfaces)};
  }

  [[nodiscard]] double work() const {
    return static_cast<double>(particles.size() * (pages.handle != nullptr
                                                       ? sizeof(Filter)
                                                       : pixels_per_image * sizeof(float)));
  }

  void run(const runtime::CpuContext& on) const {
    constexpr std::size_t pixels_per_claim = 65536;
    const std::size_t claim = std::max<std::size_t>(1, pixels_per_claim / pixels_per_image);
    cryo::StackReader reader;
    cryo::StackReader prefetcher;
    on.team.share(divide_up(particles.size(), claim), [&](std::size_t item) {
      for (std::size_t i = item * claim; i < std::min((item + 1) * claim, particles.size()); ++i) {
        io::ParticleImage particle = particles[i];
        const cryo::Stack& stack = data->stacks[particle.stack];
        const bool reads = pages.handle == nullptr;
        const std::span<float> pixels =
            reads ? std::span(on.arrays[images] + i * pixels_per_image, pixels_per_image)
                  : std::span<float>();
        const int box = stack.box();
        if (reads) reader.read(stack, particle, pixels);
        Levels levels =
            reads ? measure_levels(pixels.data(), box) : stack.levels[cryo::index_of(particle)];
        const bool is_good = screen->admits(*data, particle, levels.deviation, is_repeat);
        if (!is_good) {
          std::ranges::fill(pixels, 0.0F);
          particle.weight = levels.background = 0;
        }
        if (!reads) on.arrays[pages][i] = is_good ? static_cast<int>(cryo::index_of(particle)) : -1;
        if (particle.flip) cryo::mirror_image(pixels, box);
        if (sampling->shifts_pixels())
          cryo::shift_image(pixels, box, particle.shift_x, particle.shift_y);
        sampling->describe(particle, levels.background, static_cast<int>(i), on.arrays[filters],
                           on.arrays[views], on.arrays[surfaces]);
        if (i < upcoming.size()) prefetcher.prefetch(data->stacks[upcoming[i].stack], upcoming[i]);
      }
    });
  }
};

}  // namespace asterism::fourier
