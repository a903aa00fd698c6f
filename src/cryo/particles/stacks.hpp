#pragma once

#include <optional>
#include <span>

#include "cryo/particles/dataset.hpp"

namespace asterism::cryo {

/// Finds the stacks that the particles name, and reads their headers.
void open_stacks(const runtime::Engine& engine, const DatasetOptions& options, Dataset& data);

/// Refuses a particle whose image is not there or has the wrong box. Gives every OpticsGroup its
/// box.
void check_images(Dataset& data);

/// Counted from 0.
inline std::uint32_t index_of(const io::ParticleImage& particle) {
  return std::max(particle.image, 1U) - 1;
}

/// An image reader with one stack open at a time: there may be more stacks than file descriptors.
class StackReader {
 public:
  void read(const Stack& stack, const io::ParticleImage& image, std::span<float> pixels);

  /// Has the operating system start reading.
  void prefetch(const Stack& stack, const io::ParticleImage& image);

 private:
  const io::InputFile& open(const Stack& stack);

  std::optional<io::InputFile> file_;
  const Stack* stack_ = nullptr;
};

}  // namespace asterism::cryo
