#pragma once

#include <array>
#include <cstdlib>

#include "io/images/map.hpp"
#include "runtime/run/engine.hpp"

namespace asterism::cryo {

/// The source of random phases for two half maps. They are those of relion_postprocess on Linux,
/// because a fitted B-factor depends on them by as much as a fifth.
class RandomPhases {
 public:
  explicit RandomPhases(std::size_t first_shell);
  RandomPhases(const RandomPhases&) = delete;
  RandomPhases& operator=(const RandomPhases&) = delete;

  /// The map with the next phases, from the first shell outwards.
  io::Map apply(const runtime::Engine& engine, const io::Map& map);

 private:
  /// In 65536ths of a turn, as [kz][kx][ky].
  std::vector<std::uint16_t> draw(std::size_t side);

  std::size_t least_squared_;
  std::array<char, 128> state_{};
  random_data generator_{};
};

}  // namespace asterism::cryo
