#include "operations/fourier/insertion/slabs.hpp"

#include <algorithm>
#include <cmath>

namespace asterism::fourier {
namespace {

int half_layers_for(double radius) { return static_cast<int>(radius) / brick_edge + 1; }

// The bricks of a row that have a voxel within the radius.
int bricks_in_row(double radius, int y, int z) {
  const auto nearest = [](int brick) {
    return brick >= 0 ? brick * brick_edge : (brick + 1) * brick_edge - 1;
  };
  const double room = radius * radius + 0.5 - nearest(y) * nearest(y) - nearest(z) * nearest(z);
  return room < 0 ? 0 : static_cast<int>(std::sqrt(room)) / brick_edge + 1;
}

double distance_of_centre(const Index3& origin) {
  constexpr double half = half_span<brick_edge>;
  return std::hypot(origin.x + half, origin.y + half, origin.z + half);
}

}  // namespace

std::size_t count_bricks(double radius) {
  const int half = half_layers_for(radius);
  std::size_t count = 0;
  for (int z = -half; z < half; ++z) {
    for (int y = -half; y < half; ++y)
      count += static_cast<std::size_t>(bricks_in_row(radius, y, z));
  }
  return count;
}

SlabLayout::SlabLayout(double radius, int slab_count) : half_layers(half_layers_for(radius)) {
  const auto total = static_cast<double>(count_bricks(radius));
  double placed = 0;
  slabs.emplace_back();
  for (int z = -half_layers; z < half_layers; ++z) {
    if (placed >= total * static_cast<double>(slabs.size()) / slab_count * 0.98 &&
        static_cast<int>(slabs.size()) < slab_count) {
      slabs.push_back({.first_layer = z + half_layers});
    }
    BrickSlab& slab = slabs.back();
    ++slab.layers;
    for (int y = -half_layers; y < half_layers; ++y) {
      const int count = bricks_in_row(radius, y, z);
      rows.push_back({slab.brick_count(), count});
      for (int x = 0; x < count; ++x) slab.origins.push_back(brick_edge * Index3{x, y, z});
      placed += count;
    }
  }
}

// A random plane through the origin meets a voxel at distance r once in 2 r times.
double BrickSlab::cross_section() const {
  double area = 0;
  for (const Index3& origin : origins) area += brick_voxels / (2 * distance_of_centre(origin));
  return area;
}

std::vector<BrickPart> BrickSlab::shares(int views) const {
  // An octant at distance r is cut by 7 / r of all views. More hits in a part would leave a long
  // tail at the end of the kernel; fewer would multiply the cost of adding to the volume.
  constexpr double octant_reach = 7;
  constexpr double hits_per_part = 32;
  std::vector<BrickPart> shares;
  for (int brick = 0; const Index3& origin : origins) {
    const double nearest = std::max(distance_of_centre(origin) - octant_reach, octant_reach);
    const auto parts = static_cast<int>(std::ceil(views * octant_reach / nearest / hits_per_part));
    for (int part = 0; part < parts; ++part) shares.push_back({origin, brick, part, parts});
    ++brick;
  }
  std::stable_sort(shares.begin(), shares.end(),
                   [](const BrickPart& a, const BrickPart& b) { return a.parts > b.parts; });
  return shares;
}

}  // namespace asterism::fourier
