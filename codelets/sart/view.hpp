#pragma once

#include <cmath>

#include "base/host_device.hpp"

// The rays of a view, for parallel and fan beams alike. Lengths are image pixels.

namespace asterism::sart {

/// The size of a slice and of the detector, and the kind of beam.
struct Grid {
  int columns;
  int rows;
  /// Of each view.
  int rays;
  bool is_fan;

  [[nodiscard]] ASTERISM_SHARED long long pixels() const {
    return static_cast<long long>(columns) * rows;
  }
};

/// A ray as Joseph's projector walks it: one step for each row if it is steep, and otherwise one
/// for each column. At step i it lies `start + i * slope` pixels across.
struct Ray {
  double start;
  double slope;
  bool is_steep;

  /// Where it lies in a tile at that tile's first step. Single precision is enough from there on,
  /// however large the image, which matters for rays that only graze it.
  [[nodiscard]] ASTERISM_SHARED float entry(int column, int row) const {
    return static_cast<float>(is_steep ? start + slope * row - column
                                       : start + slope * column - row);
  }

  /// The length of a step.
  [[nodiscard]] ASTERISM_SHARED float stretch() const {
    return sqrtf(static_cast<float>(1 + slope * slope));
  }
};

/// A linear function of a place: first + x * across + y * down.
struct Plane {
  float first;
  float across;
  float down;

  [[nodiscard]] ASTERISM_SHARED float at(float x, float y) const {
    return first + x * across + y * down;
  }
};

/// The rays from `first` up to `end`.
struct RaySpan {
  int first;
  int end;
};

/// The rays of one view, and where each pixel lands among them.
struct ViewRays {
  /// Ray j runs along (run[0] + j run[1], drop[0] + j drop[1]), through the places where
  /// column * drop - row * run = moment[0] + j moment[1].
  double run[2];
  double drop[2];
  double moment[2];
  /// The place (x, y), from the image's middle, lands offset / depth rays from the middle ray.
  /// In a parallel beam the depth is 1.
  Plane offset;
  Plane depth;

  [[nodiscard]] ASTERISM_SHARED Ray ray(int number) const {
    const double x = run[0] + number * run[1];
    const double y = drop[0] + number * drop[1];
    const double m = moment[0] + number * moment[1];
    const bool is_steep = fabs(y) > fabs(x);
    const double inverse = 1 / (is_steep ? y : x);
    return {(is_steep ? m : -m) * inverse, (is_steep ? x : y) * inverse, is_steep};
  }

  /// The rays that can touch the square of pixels that starts at this one.
  [[nodiscard]] ASTERISM_SHARED RaySpan rays_through(const Grid& grid, int column, int row,
                                                     int edge) const {
    const float left = from_middle(column - 1, grid.columns);
    const float right = from_middle(lesser(column + edge, grid.columns), grid.columns);
    const float top = from_middle(row - 1, grid.rows);
    const float bottom = from_middle(lesser(row + edge, grid.rows), grid.rows);
    const float a = detector_map(grid, left, top);
    const float b = detector_map(grid, right, top);
    const float c = detector_map(grid, left, bottom);
    const float d = detector_map(grid, right, bottom);
    constexpr float rounding = 0.02F;
    const auto rays = static_cast<float>(grid.rays);
    const auto past = [rays](float place) {
      return static_cast<int>(lesser(greater(place + (rays + 1) / 2, 0.0F), rays));
    };
    return {past(lesser(lesser(a, b), lesser(c, d)) - rounding),
            past(greater(greater(a, b), greater(c, d)) + rounding)};
  }

  [[nodiscard]] ASTERISM_SHARED static float from_middle(int index, int count) {
    return static_cast<float>(2 * index + 1 - count) / 2;
  }

 private:
  [[nodiscard]] ASTERISM_SHARED float detector_map(const Grid& grid, float x, float y) const {
    return grid.is_fan ? offset.at(x, y) / depth.at(x, y) : offset.at(x, y);
  }
};

}  // namespace asterism::sart
