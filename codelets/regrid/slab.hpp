#pragma once

#include <cstddef>
#include <cstdint>

#include "base/host_device.hpp"

namespace asterism::runtime {
class CudaWorker;
class Team;
}  // namespace asterism::runtime

namespace asterism::regrid {

/// The kernels' voxel numbers have room for no more.
inline constexpr int longest_side = 8192;

/// Some layers of a volume along y, as [z][layer][x].
struct LayerSlab {
  /// Doubles, so that a voxel on the axis, which every frame reaches, loses nothing.
  double* signal;
  std::uint32_t* counts;
  /// Null without a flat or a monitor, because it would then equal the counts.
  double* normalisation;
  /// The voxels along x and z.
  int width;
  int depth;
  int first_layer;
  int layers;

  [[nodiscard]] ASTERISM_SHARED std::size_t plane() const {
    return static_cast<std::size_t>(layers) * static_cast<std::size_t>(width);
  }
  [[nodiscard]] ASTERISM_SHARED std::size_t voxels() const {
    return plane() * static_cast<std::size_t>(depth);
  }

  /// x and z count from the middle. Returns voxels() for what is outside.
  [[nodiscard]] ASTERISM_SHARED std::size_t index_of(int x, int layer, int z) const {
    const auto column = static_cast<unsigned>(x + width / 2);
    const auto row = static_cast<unsigned>(layer - first_layer);
    const auto section = static_cast<unsigned>(z + depth / 2);
    const auto columns = static_cast<unsigned>(width);
    if (column >= columns || section >= static_cast<unsigned>(depth) ||
        row >= static_cast<unsigned>(layers))
      return voxels();
    return section * plane() + row * columns + column;
  }
};

/// The arguments of averaging, which turns some of a slab's voxels into means, in the slab's order
/// and the pixels' unit, and copies their counts:
///
///     mean = signal / normalisation, or `empty` where the count is 0
struct Averaging {
  LayerSlab slab;
  std::size_t first;
  std::size_t count;
  float empty;
  float* means;
  std::uint32_t* counts;

  ASTERISM_SHARED void average(std::size_t i) const {
    const std::uint32_t samples = slab.counts[first + i];
    const double divisor = slab.normalisation != nullptr ? slab.normalisation[first + i] : samples;
    means[i] = samples > 0 ? static_cast<float>(slab.signal[first + i] / divisor) : empty;
    counts[i] = samples;
  }
};

void average(const Averaging& averaging, const runtime::Team& team);
void average(const Averaging& averaging, runtime::CudaWorker& worker);

}  // namespace asterism::regrid
