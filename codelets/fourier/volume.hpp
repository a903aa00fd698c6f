#pragma once

#include <cstddef>
#include <cstdint>

#include "base/host_device.hpp"

// The Fourier volume holds two sums for each voxel: the weighted data and the weights. Only x >= 0
// is stored, as cubic bricks, and only the bricks that reach into a sphere.

namespace asterism::fourier {

/// A weighted value and its weight: a sample of an image's spectrum, or a voxel's sums.
struct alignas(16) Sample {
  float re;
  float im;
  float weight;
  float unused;
};

ASTERISM_SHARED void add_scaled(Sample& sum, const Sample& term, float factor) {
  sum.re += factor * term.re;
  sum.im += factor * term.im;
  sum.weight += factor * term.weight;
}

/// A vector of three components.
template <class T>
struct Triple {
  T x;
  T y;
  T z;
};
using Vec3 = Triple<float>;
using Index3 = Triple<int>;

template <class T>
ASTERISM_SHARED T dot(const Triple<T>& a, const Triple<T>& b) {
  return a.x * b.x + a.y * b.y + a.z * b.z;
}

template <class T>
ASTERISM_SHARED Triple<T> operator+(const Triple<T>& a, const Triple<T>& b) {
  return {a.x + b.x, a.y + b.y, a.z + b.z};
}

template <class T>
ASTERISM_SHARED Triple<T> operator*(T factor, const Triple<T>& a) {
  return {factor * a.x, factor * a.y, factor * a.z};
}

template <class To, class From>
ASTERISM_SHARED Triple<To> converted(const Triple<From>& a) {
  return {static_cast<To>(a.x), static_cast<To>(a.y), static_cast<To>(a.z)};
}

inline constexpr int brick_edge = 16;
inline constexpr int brick_voxels = brick_edge * brick_edge * brick_edge;

/// The sums of a cube of voxels, each as [z][y][x].
struct alignas(64) Brick {
  float re[brick_voxels];
  float im[brick_voxels];
  float weight[brick_voxels];

  [[nodiscard]] ASTERISM_SHARED Sample at(int i) const { return {re[i], im[i], weight[i], 0}; }
};

/// Voxels of a cube are numbered with x fastest.
template <int edge>
ASTERISM_SHARED Index3 voxel_of(int number) {
  const auto bits = static_cast<unsigned>(number);
  return {static_cast<int>(bits % edge), static_cast<int>(bits / edge % edge),
          static_cast<int>(bits / (edge * edge))};
}

/// The bricks that share a y and a z. They start at x = 0.
struct BrickRow {
  /// Counted from the start of their slab.
  int first;
  int count;
};

/// The index that finds voxels in the bricks.
struct BrickGrid {
  const BrickRow* rows;
  /// y and z run from -half * brick_edge to half * brick_edge - 1.
  int half;

  struct Address {
    int layer;
    /// Within the layer's slab; negative if the voxel is not stored.
    int brick;
    int voxel;
  };

  [[nodiscard]] ASTERISM_SHARED Address locate(const Index3& v) const {
    const auto x = static_cast<unsigned>(v.x);
    const auto y = static_cast<unsigned>(v.y + half * brick_edge);
    const auto z = static_cast<unsigned>(v.z + half * brick_edge);
    const auto side = static_cast<unsigned>(2 * half);
    if (y / brick_edge >= side || z / brick_edge >= side) return {0, -1, 0};
    const BrickRow row = rows[z / brick_edge * side + y / brick_edge];
    const auto column = static_cast<int>(x / brick_edge);
    return {static_cast<int>(z / brick_edge), column < row.count ? row.first + column : -1,
            static_cast<int>(x % brick_edge +
                             brick_edge * (y % brick_edge + brick_edge * (z % brick_edge)))};
  }
};

inline constexpr int largest_padded_box = 4096;
inline constexpr int most_layers = largest_padded_box / brick_edge + 4;

/// A pointer for each layer of bricks along z, so that a kernel can read across slabs.
template <class T>
struct LayerPointers {
  const T* of[most_layers];
};

}  // namespace asterism::fourier
