#pragma once

#include "codelets/fourier/inversion/sums.hpp"
#include "fft/line_fft.hpp"

// The inverse transform of the volume, in three passes of one-dimensional FFTs: along y within a
// slab, then along z and x within a band of y. Each pass keeps only the map's own box, so the
// padded cube never exists. A pass has outer() x inner() lines; load() gives a line's value at a
// frequency k with |k| <= reach(), and store() takes its result at a voxel of the box.

namespace asterism::fourier {

using fft::Complex;

/// The sides of the map and of its padded transform, in voxels.
struct Boxes {
  int box;
  int padded_box;
  /// The frequencies from 0 to this, along each axis, can be other than zero.
  int highest;

  [[nodiscard]] ASTERISM_SHARED int columns() const { return highest + 1; }
};

/// The divisor of a ring's voxels: max(weight + added, floor).
struct Divisor {
  float added;
  float floor;
};

/// The division of a voxel's data by its weight: (re, im) / Divisor, or 0 if the voxel is empty.
struct Quotient {
  Rings rings;
  const Divisor* divisors;
  /// Voxels with no more weight than this are empty. It is doubled on the plane x = 0.
  float threshold;
  /// If positive, the data are multiplied by it and the weights play no part.
  float plain_factor;

  [[nodiscard]] ASTERISM_SHARED Complex operator()(const Sample& sums, int x, int r2) const {
    const Divisor divisor = divisors[rings.of(r2)];
    const float weight = greater(sums.weight + divisor.added, divisor.floor);
    const bool empty = weight <= greater(x == 0 ? 2 * threshold : threshold, 1e-36F);
    const float factor = plain_factor > 0 ? plain_factor : (empty ? 0 : 1 / weight);
    return {factor * sums.re, factor * sums.im};
  }
};

/// The pass along y, from the Quotient of a slab's sums to planes [z][y][kx].
struct PassY {
  Boxes boxes;
  const Brick* bricks;
  /// If not null, these sums are added first.
  const Brick* other_bricks;
  BrickGrid grid;
  Quotient quotient;
  int first_z;
  int depth;
  Complex* planes;

  [[nodiscard]] ASTERISM_SHARED int outer() const { return depth; }
  [[nodiscard]] ASTERISM_SHARED int inner() const { return boxes.columns(); }

  [[nodiscard]] ASTERISM_SHARED int reach(int z, int x) const {
    const int room = quotient.rings.cutoff - x * x - (first_z + z) * (first_z + z);
    return room < 0 ? -1
                    : lesser(static_cast<int>(sqrtf(static_cast<float>(room))) + 1, boxes.highest);
  }

  [[nodiscard]] ASTERISM_SHARED Complex load(int z, int x, int k) const {
    const Index3 p{x, k, first_z + z};
    if (dot(p, p) > quotient.rings.cutoff) return {};
    const BrickGrid::Address address = grid.locate(p);
    Sample sums = bricks[address.brick].at(address.voxel);
    if (other_bricks != nullptr) add_scaled(sums, other_bricks[address.brick].at(address.voxel), 1);
    return quotient(sums, x, dot(p, p));
  }

  ASTERISM_SHARED void store(int z, int x, int y, Complex value) const {
    planes[(static_cast<std::ptrdiff_t>(z) * boxes.box + y) * boxes.columns() + x] = value;
  }
};

/// The pass along z, from all planes to a band [z][y][kx].
struct PassZ {
  Boxes boxes;
  /// Each points at its layer's first plane.
  LayerPointers<Complex> planes;
  int half_layers;
  int first_y;
  int height;
  Complex* band;

  [[nodiscard]] ASTERISM_SHARED int outer() const { return height; }
  [[nodiscard]] ASTERISM_SHARED int inner() const { return boxes.columns(); }
  [[nodiscard]] ASTERISM_SHARED int reach(int /*y*/, int /*x*/) const { return boxes.highest; }

  [[nodiscard]] ASTERISM_SHARED Complex load(int y, int x, int k) const {
    const auto z = static_cast<unsigned>(k + half_layers * brick_edge);
    const std::ptrdiff_t plane = z % brick_edge;
    return planes.of[z / brick_edge][(plane * boxes.box + first_y + y) * boxes.columns() + x];
  }

  ASTERISM_SHARED void store(int y, int x, int z, Complex value) const {
    band[(static_cast<std::ptrdiff_t>(z) * height + y) * boxes.columns() + x] = value;
  }
};

/// The pass along x, from a band [z][y][kx] to real values [z][y][x].
struct PassX {
  Boxes boxes;
  const Complex* band;
  int height;
  float* values;

  [[nodiscard]] ASTERISM_SHARED int outer() const { return boxes.box; }
  [[nodiscard]] ASTERISM_SHARED int inner() const { return height; }
  [[nodiscard]] ASTERISM_SHARED int reach(int /*z*/, int /*y*/) const { return boxes.highest; }

  [[nodiscard]] ASTERISM_SHARED Complex load(int z, int y, int k) const {
    const Complex value =
        band[(static_cast<std::ptrdiff_t>(z) * height + y) * boxes.columns() + (k < 0 ? -k : k)];
    return {value.re, k < 0 ? -value.im : value.im};
  }

  ASTERISM_SHARED void store(int z, int y, int x, Complex value) const {
    values[(static_cast<std::ptrdiff_t>(z) * height + y) * boxes.box + x] = value.re;
  }
};

/// An even grid has one Nyquist frequency, and the positive one stands for it.
ASTERISM_SHARED int lowest_frequency(const Boxes& boxes, int reach) {
  return -lesser(reach, (boxes.padded_box - 1) / 2);
}

/// The unnormalised inverse FFT of each line, for the voxels j from 0 to box - 1:
///
///     store(j) = Σ load(k) exp(2 pi i k (j - box / 2) / padded_box)
template <class Pass>
void invert(const Pass& pass, const runtime::Team& team);

template <class Pass>
void invert(const Pass& pass, runtime::CudaWorker& worker);

}  // namespace asterism::fourier
