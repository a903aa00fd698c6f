#pragma once

#include <array>
#include <vector>

#include "reference/backprojection.hpp"
#include "reference/cryo/scene.hpp"

// Rays in three dimensions, in double precision and straight from the formulas of
// docs/reference/conventions.md and docs/guide/cone.md.

namespace reference {

/// ASTRA's vectors: the source or the rays' direction, the detector's middle, and its two steps.
using ViewVectors = std::array<Point, 4>;

struct Rays {
  enum class Shape { parallel, fan, cone };

  Shape shape;
  int columns;
  int rows;
  std::vector<ViewVectors> views;

  /// Turns the view at 0 degrees about z.
  static Rays circle(Shape shape, int columns, int rows, const ViewVectors& first,
                     const std::vector<double>& degrees);
  /// A point of a pixel's ray, and its direction.
  [[nodiscard]] std::array<Point, 2> ray(int view, int row, int column) const;
};

struct Sphere {
  Point centre;
  double radius;
  double attenuation;
};

struct Voxels {
  std::array<int, 3> size;
  Point side{1, 1, 1};
  Point centre{};
};

/// The closed form.
Stack project_spheres(const std::vector<Sphere>& spheres, const Rays& rays);
/// Each voxel has about the share of it that lies inside.
Stack sample_spheres(const std::vector<Sphere>& spheres, const Voxels& voxels);

/// Joseph's method. If `is_transposed`, it takes views and gives a volume.
Stack joseph(const Stack& values, const Voxels& voxels, const Rays& rays,
             bool is_transposed = false);

}  // namespace reference
