#pragma once

#include <filesystem>
#include <vector>

#include "asterism/fourier.hpp"
#include "io/images.hpp"
#include "io/particles.hpp"
#include "runtime/engine.hpp"

namespace asterism::fourier {

struct Stack {
  std::filesystem::path path;
  io::ImageLayout layout;
  /// If set, the images are here and not in a file.
  const void* memory = nullptr;
};

/// Particles whose images are known to exist. Every Optics has its box and its pixel size, and
/// every particle its half if halves are wanted.
struct Dataset {
  io::ParticleSet set;
  /// By Particle::stack.
  std::vector<Stack> stacks;

  /// "particles.star, row 7"
  [[nodiscard]] std::string place_of(const io::Particle& particle) const;

  /// In the order in which checkpoints of format 1 list them.
  [[nodiscard]] std::vector<std::filesystem::path> format_1_inputs(
      const FourierOptions& options) const;
};

Dataset load_dataset(const runtime::Engine& engine, const FourierOptions& options);

/// Refuses a CTF that is zero everywhere, as one is whose values were never filled in.
void check_ctfs(const FourierOptions& options, const Dataset& data);

}  // namespace asterism::fourier
