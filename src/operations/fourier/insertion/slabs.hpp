#pragma once

#include <cstddef>
#include <vector>

#include "codelets/fourier/insertion/insert.hpp"

namespace asterism::fourier {

/// Whole layers of bricks. A slab has one owner at a time.
struct BrickSlab {
  int first_layer = 0;
  int layers = 0;
  /// Of each brick's first voxel, in the order in which they are stored.
  std::vector<Index3> origins;

  [[nodiscard]] int brick_count() const { return static_cast<int>(origins.size()); }

  /// The area, in voxels, that it has in common with an average central plane.
  [[nodiscard]] double cross_section() const;

  /// Its bricks, with the parts into which a GPU should split that many views; longest first.
  [[nodiscard]] std::vector<BrickPart> shares(int views) const;
};

/// The bricks of a volume, divided into slabs of about equal size.
struct SlabLayout {
  /// There are fewer slabs than asked for if the layers do not suffice.
  SlabLayout(double radius, int slab_count);

  int half_layers;
  std::vector<BrickRow> rows;
  std::vector<BrickSlab> slabs;
};

/// The bricks of a volume of that radius, without listing them.
std::size_t count_bricks(double radius);

}  // namespace asterism::fourier
