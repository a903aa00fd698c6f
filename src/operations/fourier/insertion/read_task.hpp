#pragma once

#include <span>

#include "cryo/particles/image_screen.hpp"
#include "operations/fourier/insertion/sampling.hpp"
#include "runtime/tasks/task.hpp"

namespace asterism::fourier {

/// Reads and checks the images of a batch, and works out their views and filters.
struct ReadImagesTask {
  static constexpr runtime::Codelet codelet{
      .name = "fourier_read", .version = 1, .unit = "byte", .has_cuda = false};

  const cryo::Dataset* data;
  const SpectrumSampling* sampling;
  cryo::ImageScreen* screen;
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

  void run(const runtime::CpuContext& on) const;
};

}  // namespace asterism::fourier
