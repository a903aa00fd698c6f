#include "cryo/maps/contrast.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include "base/maths/quantile.hpp"

namespace asterism::cryo {

// The mean of the middle would not do: the CTF leaves it uncertain, and many particles are hollow.
// Matter stands out of the solvent on one side only, which the third moment shows.
bool is_dark(const runtime::Engine& engine, const io::Map& map) {
  // Means of blocks, which have less noise.
  const std::size_t edge = std::max<std::size_t>(1, map.side() / 24);
  const std::size_t side = map.side() / edge;
  std::vector<double> blocks(side * side * side);
  engine.parallel_for(side, [&](std::size_t layer) {
    for (std::size_t z = layer * edge; z < (layer + 1) * edge; ++z) {
      for (std::size_t y = 0; y < side * edge; ++y) {
        const float* row = map.row(z, y).data();
        for (std::size_t x = 0; x < side; ++x)
          blocks[(layer * side + y / edge) * side + x] +=
              std::reduce(row + x * edge, row + (x + 1) * edge);
      }
    }
  });

  std::vector<double> middle;
  std::vector<double> solvent;
  const auto from_origin = [&](std::size_t i) {
    return (static_cast<double>(i % side * edge) + static_cast<double>(edge) / 2) / map.box() - 0.5;
  };
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    const double radius =
        std::hypot(from_origin(i), from_origin(i / side), from_origin(i / side / side));
    if (radius < 0.5) (radius < 0.42 ? middle : solvent).push_back(blocks[i]);
  }
  constexpr std::size_t fewest_blocks = 1000;
  if (middle.size() < fewest_blocks) return false;
  const double median = quantile(solvent, 0.5);
  double cubes = 0;
  double sizes = 0;
  for (const double block : middle) {
    const double value = block - median;
    cubes += value * value * value;
    sizes += std::abs(value) * value * value;
  }
  // Noise gives about 0, and a particle without noise -1 or 1.
  return cubes < -0.5 * sizes;
}

}  // namespace asterism::cryo
