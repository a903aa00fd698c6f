#pragma once

#include <Eigen/Geometry>
#include <algorithm>

#include "base/maths/rotation.hpp"
#include "detector/surfaces/surfaces.hpp"

// Surfaces whose pixels are known by their corners. `Corners` gives one for (row, column, corner),
// of an unbinned pixel in the detector's own order, in metres from the detector's origin.
namespace asterism::detector {

/// What a surface of quadrilaterals and one of hexagons have in common.
template <class Corners>
class PolygonSurface : public PixelSurface {
 public:
  PolygonSurface(Mounting mounting, Corners corners, bool is_flat)
      : mounting_(std::move(mounting)), corners_(std::move(corners)), is_flat_(is_flat) {}

  void find_normals(const PixelRun& run, RunVectors& normals) const override {
    if (is_flat_) return PixelSurface::find_normals(run, normals);
    const Vector3 sample(mounting_.poni[0], mounting_.poni[1], -mounting_.distance);
    fill(run, Vector3::Zero(), normals, [&](Pair pixel) -> Vector3 {
      pixel = in_own_order(
          {std::min(pixel[0], mounting_.shape[0] - 1), std::min(pixel[1], mounting_.shape[1] - 1)});
      const Vector3 first = corner(pixel, 0);
      const Vector3 normal = (corner(pixel, 2) - first).cross(corner(pixel, 3) - corner(pixel, 1));
      const double length = normal.norm();
      if (length == 0) return Vector3::UnitZ();
      return normal / (normal.dot(first - sample) < 0 ? -length : length);
    });
  }

 protected:
  [[nodiscard]] const Mounting& mounting() const { return mounting_; }

  [[nodiscard]] Pair in_own_order(Pair pixel) const {
    for (std::size_t axis = 0; axis < 2; ++axis) {
      if (mounting_.parts.is_reversed[axis]) pixel[axis] = mounting_.shape[axis] - 1 - pixel[axis];
    }
    return pixel;
  }

  /// Of a binned pixel in the detector's own order. Corners 1 and 2 are at its bottom, and 2 and 3
  /// at its right.
  [[nodiscard]] Vector3 corner(Pair pixel, int number) const {
    const auto [rows, columns] = mounting_.parts.binning;
    const int row = pixel[0] * rows + (number == 1 || number == 2 ? rows - 1 : 0);
    const int column = pixel[1] * columns + (number >= 2 ? columns - 1 : 0);
    return corners_(static_cast<std::size_t>(row), static_cast<std::size_t>(column),
                    static_cast<std::size_t>(number));
  }

  /// pyFAI takes the first four corners of a hexagon too, and a calibration makes up for that.
  [[nodiscard]] Vector3 centre(Pair pixel) const {
    return (corner(pixel, 0) + corner(pixel, 1) + corner(pixel, 2) + corner(pixel, 3)) / 4;
  }

  /// With `place_of(pixel)` for each pixel of the run, as the frame counts them.
  template <class PlaceOf>
  void fill_places(const PixelRun& run, RunVectors& places, PlaceOf place_of) const {
    fill(run, {mounting_.poni[0], mounting_.poni[1], 0}, places, place_of);
    if (is_flat_) places[2].fill(0);
  }

 private:
  template <class VectorOf>
  static void fill(const PixelRun& run, const Vector3& origin, RunVectors& vectors,
                   VectorOf vector_of) {
    for (std::size_t i = 0; i < run.count; ++i) {
      const Vector3 vector =
          vector_of(Pair{static_cast<int>(run.row), static_cast<int>(run.first_column + i)}) -
          origin;
      vectors[0][i] = vector.x();
      vectors[1][i] = vector.y();
      vectors[2][i] = vector.z();
    }
  }

  Mounting mounting_;
  Corners corners_;
  bool is_flat_;
};

/// Pixels with four corners each.
template <class Corners>
class QuadrilateralSurface final : public PolygonSurface<Corners> {
 public:
  QuadrilateralSurface(const Mounting& mounting, Corners corners, bool is_flat, bool is_contiguous)
      : PolygonSurface<Corners>(mounting, std::move(corners), is_flat),
        is_contiguous_(is_contiguous) {}

  void locate(const PixelRun& run, RunVectors& places) const override {
    if (run.point == PixelPoint::centre)
      return this->fill_places(run, places,
                               [&](Pair pixel) { return this->centre(this->in_own_order(pixel)); });
    const Mounting& mounting = this->mounting();
    const auto halves = halves_to(run.point);
    this->fill_places(run, places, [&](Pair pixel) {
      pixel = this->in_own_order(pixel);
      std::array<bool, 2> is_far{};
      for (std::size_t axis = 0; axis < 2; ++axis) {
        is_far[axis] = (halves[axis] == 2) != mounting.parts.is_reversed[axis];
        if (!is_contiguous_) continue;
        // A shared corner is taken from the pixel that begins there, if there is one.
        const int edge = pixel[axis] + (is_far[axis] ? 1 : 0);
        is_far[axis] = edge == mounting.shape[axis];
        pixel[axis] = is_far[axis] ? edge - 1 : edge;
      }
      return this->corner(pixel, is_far[1] ? (is_far[0] ? 2 : 3) : (is_far[0] ? 1 : 0));
    });
  }

  [[nodiscard]] bool shares_corners() const override { return is_contiguous_; }

 private:
  bool is_contiguous_;
};

/// Pixels with six corners each, of which 0 and 3 are the tips and 1 and 2 the right side.
template <class Corners>
class HexagonSurface final : public PolygonSurface<Corners> {
 public:
  using PolygonSurface<Corners>::PolygonSurface;

  void locate(const PixelRun& run, RunVectors& places) const override {
    const auto [down, along] = halves_to(run.point);
    const std::array<double, 2> sides = {static_cast<double>(down) - 1,
                                         static_cast<double>(along) - 1};
    this->fill_places(run, places, [&](Pair pixel) -> Vector3 {
      pixel = this->in_own_order(pixel);
      const auto at = [&](int number) { return this->corner(pixel, number); };
      if (run.point == PixelPoint::centre) return this->centre(pixel);
      // The centre lies towards corners 1 and 2, so the other four reach furthest from it.
      if (run.is_for_extent)
        return at(sides[1] > 0 ? (sides[0] > 0 ? 3 : 0) : (sides[0] > 0 ? 4 : 5));
      // The rectangle of the same area, with which the pixels also fill the plane.
      return this->centre(pixel) + sides[0] * 3 / 8 * (at(3) - at(0)) +
             sides[1] / 2 * (at(1) - at(5));
    });
  }

  [[nodiscard]] bool shares_corners() const override { return false; }
};

}  // namespace asterism::detector
